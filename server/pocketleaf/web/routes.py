"""Every address. A route needs a sign-in unless it is a `public_route`."""

from typing import Any

from pocketleaf.web import installing, mcp, offline, raw, renditions
from pocketleaf.web.api import description
from pocketleaf.web.api import entries as entries_api
from pocketleaf.web.api import files as files_api
from pocketleaf.web.api import memory as memory_api
from pocketleaf.web.api import review as review_api
from pocketleaf.web.api import status as status_api
from pocketleaf.web.api import writing as writing_api
from pocketleaf.web.household import account, openid, pairing, people, shared, shares, sign_in
from pocketleaf.web.pages import browse, connect, diary, memory, new_source, recall, recent, search, sources
from pocketleaf.web.review import actions as review_actions
from pocketleaf.web.review import history
from pocketleaf.web.review import screens as review
from pocketleaf.web.routing import Endpoint, public_route, route
from pocketleaf.web.writing.routes import ROUTES as WRITING_ROUTES

ROUTES: list[Endpoint[Any]] = [
    # Screens
    route("/", recent.show_feed, saved=True),
    route("/changes", recent.show_burst),
    route("/news", recent.show_news),
    route("/search", search.show_search),
    route("/search/recent", search.note_search, "POST", in_person=True),
    route("/search/recent/clear", search.clear_recent, "POST", in_person=True),
    route("/search/saved", search.save_search, "POST", in_person=True),
    route("/memory", memory.show_memory, saved=True),
    route("/memory/health", memory.show_health),
    route("/diary", diary.show_diary, saved=True),
    route("/files", browse.show_sources, saved=True),
    route("/files/", browse.show_sources, saved=True),
    route("/files/{location:any}", browse.show_location, saved=True),
    route("/raw/{location:any}", raw.send_file),
    route("/zip/{location:any}", raw.send_folder),
    route("/rendition/{location:any}", renditions.send_rendition),
    # Review and history
    route("/review", review.show_change),
    route("/review/all", review.show_queue),
    route("/review/decisions", review.show_decisions),
    route("/review/decisions/{number:int}/undo", review_actions.undo, "POST"),
    route("/review/keep-all", review_actions.keep_all, "POST"),
    route("/review/fix", review_actions.fix, "POST"),
    route("/review/{id}/keep", review_actions.keep, "POST"),
    route("/review/{id}/correct", review_actions.correct, "POST", max_body=review_actions.MAX_FORM_BYTES),
    route("/review/{id}/forget", review_actions.forget, "POST"),
    route("/review/{id}/withdraw", review_actions.withdraw, "POST"),
    route("/history/{location:any}", history.show_history),
    route("/history/{location:any}", history.restore, "POST"),
    route("/api/v1/review", review_api.list_changes),
    route("/api/v1/review/keep", review_api.keep_all, "POST"),
    route("/api/v1/entries/{id}/keep", review_api.keep, "POST"),
    route("/api/v1/entries/{id}/correct", review_api.correct, "POST", max_body=review_actions.MAX_FORM_BYTES),
    route("/api/v1/entries/{id}/forget", review_api.forget, "POST"),
    route("/api/v1/decisions/{number:int}/undo", review_api.undo, "POST"),
    # Sources
    route("/sources", sources.show_sources, owner=True),
    route("/sources/scan", sources.scan, "POST", owner=True),
    route("/sources/accept-key", sources.accept_key, "POST", owner=True),
    route("/sources/identify", sources.identify, "POST", owner=True),
    route("/sources/remove", sources.remove, "POST", owner=True),
    route("/sources/new", new_source.show_form, owner=True),
    route("/sources/new", new_source.submit, "POST", owner=True),
    *WRITING_ROUTES,
    # Signing in
    public_route("/sign-in", sign_in.show_form),
    public_route("/sign-in", sign_in.with_password, "POST"),
    public_route("/sign-in/openid", openid.start),
    public_route("/sign-in/openid/callback", openid.finish),
    route("/sign-out", sign_in.sign_out, "POST"),
    public_route("/setup/{secret}", sign_in.show_setup),
    public_route("/setup/{secret}", sign_in.finish_setup, "POST"),
    route("/pair", pairing.show_offer),
    route("/pair", pairing.show_code, "POST", in_person=True),
    public_route("/pair/{secret}", pairing.show_confirmation),
    public_route("/pair/{secret}", pairing.finish, "POST"),
    # Accounts
    route("/account", account.show_account, in_person=True),
    route("/account/password", account.change_password, "POST", in_person=True),
    route("/account/sign-out", account.sign_out_device, "POST", in_person=True),
    route("/people", people.show_people, owner=True),
    route("/people", people.add_person, "POST", owner=True),
    route("/people/{id:int}", people.show_person, owner=True),
    route("/people/{id:int}", people.save_person, "POST", owner=True),
    route("/people/{id:int}/link", people.invite_person, "POST", owner=True),
    route("/people/{id:int}/sign-out", people.sign_out_person, "POST", owner=True),
    route("/people/{id:int}/remove", people.remove_person, "POST", owner=True),
    # Share links
    route("/shares", shares.show_shares, in_person=True),
    route("/shares/revoke", shares.revoke_share, "POST", in_person=True),
    route("/shares/new/{location:any}", shares.show_form, in_person=True),
    route("/shares/new/{location:any}", shares.create_share, "POST", in_person=True),
    public_route("/s/{secret}", shared.show_shared),
    public_route("/s/{secret}", shared.unlock_shared, "POST"),
    public_route("/s/{secret}/files/{path:any}", shared.show_shared),
    public_route("/s/{secret}/raw/{path:any}", shared.send_shared_file),
    public_route("/s/{secret}/zip/{path:any}", shared.send_shared_folder),
    public_route("/s/{secret}/rendition/{path:any}", shared.send_shared_rendition),
    # Agents
    route("/connect", connect.show_tokens, in_person=True),
    route("/connect", connect.make_token, "POST", in_person=True),
    route("/connect/{id:int}/revoke", connect.revoke_token, "POST", in_person=True),
    route("/recall", recall.try_recall),
    route("/recall/{id}/again", recall.recall_again, "POST"),
    route("/mcp", mcp.answer_mcp, "POST", max_body=memory_api.MAX_BODY_BYTES),
    route("/api/v1/recall", memory_api.recall_by_address),
    route("/api/v1/recall", memory_api.recall, "POST", max_body=memory_api.MAX_BODY_BYTES),
    route("/api/v1/remember", memory_api.remember, "POST", max_body=memory_api.MAX_BODY_BYTES),
    route("/api/v1/entries/{id}/outcome", memory_api.report_outcome, "POST"),
    route("/api/v1/entries/{id}/around", memory_api.list_around),
    route("/api/v1/hook", memory_api.answer_hook, "POST", max_body=memory_api.MAX_BODY_BYTES),
    # The installed app
    public_route("/static/{version}/{name:any}", installing.send_asset),
    public_route("/manifest.webmanifest", installing.send_manifest),
    public_route("/sw.js", offline.send_service_worker),
    public_route("/icons/{name}", installing.send_icon),
    public_route("/offline", offline.show_away),
    public_route("/offline/plan", offline.send_plan),
    route("/saved", offline.show_saved),
    route("/install", installing.show_help),
    # JSON
    public_route("/healthz", status_api.health),
    public_route("/.well-known/agent.json", description.send_agent_card),
    public_route("/api/v1/openapi.json", description.send_openapi),
    route("/api/v1/status", status_api.get_status),
    route("/api/v1/sync", status_api.sync, "POST"),
    route("/api/v1/search", entries_api.search_entries),
    route("/api/v1/recent", entries_api.recent_entries),
    route("/api/v1/entries/{id}", entries_api.get_entry),
    route("/api/v1/files", files_api.list_sources),
    route("/api/v1/files/", files_api.list_sources),
    route("/api/v1/files/{location:any}", files_api.list_folder),
    route("/api/v1/files/{location:any}", writing_api.put_file, "PUT", max_body=None),
    route("/api/v1/files/{location:any}", writing_api.delete_file, "DELETE"),
    route("/api/v1/trash/{id}/restore", writing_api.restore_file, "POST"),
]
