"""The addresses of the screens that change files."""

from pocketleaf.web.routing import route
from pocketleaf.web.writing import capture, editor, managing, trash

ROUTES = [
    route("/edit/{location:any}", editor.show_editor),
    route("/edit/{location:any}", editor.save, "POST", max_body=editor.MAX_BODY),
    route("/new-file/{location:any}", editor.new_file),
    route("/preview/{location:any}", editor.preview, "POST", max_body=editor.MAX_BODY),
    route("/tick/{location:any}", editor.tick, "POST"),
    route("/capture", capture.show_capture, saved=True),
    route("/capture", capture.capture, "POST", max_body=capture.MAX_BODY),
    route("/capture/shared", capture.receive_shared, "POST", max_body=capture.MAX_BODY),
    route("/actions/{location:any}", managing.show_actions),
    route("/select/{location:any}", managing.show_selection),
    route("/places/{location:any}", managing.show_places),
    route("/free-name/{location:any}", managing.free_name),
    route("/settled", managing.settle),
    route("/new-folder/{location:any}", managing.make_folder, "POST"),
    route("/rename/{location:any}", managing.rename, "POST"),
    route("/move/{location:any}", managing.move, "POST"),
    route("/copy/{location:any}", managing.copy, "POST"),
    route("/pin/{location:any}", managing.pin, "POST"),
    route("/trash", trash.show_trash),
    route("/trash/empty", trash.empty, "POST"),
    route("/trash/{id}/restore", trash.restore, "POST"),
    route("/trash/{id}/delete", trash.delete_for_good, "POST"),
]
