"""Every address. A route needs a sign-in unless it is marked public."""

from pocketleaf.web import installing, raw, renditions
from pocketleaf.web.api import entries as entries_api
from pocketleaf.web.api import files as files_api
from pocketleaf.web.api import status as status_api
from pocketleaf.web.api import writing as writing_api
from pocketleaf.web.pages import (
    account,
    browse,
    diary,
    memory,
    new_source,
    openid,
    pairing,
    people,
    recent,
    search,
    shared,
    shares,
    sign_in,
    sources,
)
from pocketleaf.web.routing import route

ROUTES = [
    # Screens
    route("/", recent.show_feed),
    route("/changes", recent.show_burst),
    route("/news", recent.show_news),
    route("/search", search.show_search),
    route("/memory", memory.show_memory),
    route("/memory/health", memory.show_health),
    route("/diary", diary.show_diary),
    route("/files", browse.show_sources),
    route("/files/", browse.show_sources),
    route("/files/{location:any}", browse.show_location),
    route("/raw/{location:any}", raw.send_file),
    route("/zip/{location:any}", raw.send_folder),
    route("/rendition/{location:any}", renditions.send_rendition),
    # Sources
    route("/sources", sources.show_sources, owner=True),
    route("/sources/scan", sources.scan, "POST", owner=True),
    route("/sources/accept-key", sources.accept_key, "POST", owner=True),
    route("/sources/remove", sources.remove, "POST", owner=True),
    route("/sources/new", new_source.show_form, owner=True),
    route("/sources/new", new_source.submit, "POST", owner=True),
    # Signing in
    route("/sign-in", sign_in.show_form, public=True),
    route("/sign-in", sign_in.with_password, "POST", public=True),
    route("/sign-in/openid", openid.start, public=True),
    route("/sign-in/openid/callback", openid.finish, public=True),
    route("/sign-out", sign_in.sign_out, "POST"),
    route("/setup/{secret}", sign_in.show_setup, public=True),
    route("/setup/{secret}", sign_in.finish_setup, "POST", public=True),
    route("/pair", pairing.show_offer),
    route("/pair", pairing.show_code, "POST", in_person=True),
    route("/pair/{secret}", pairing.show_confirmation, public=True),
    route("/pair/{secret}", pairing.finish, "POST", public=True),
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
    route("/s/{secret}", shared.show_shared, public=True),
    route("/s/{secret}", shared.unlock_shared, "POST", public=True),
    route("/s/{secret}/files/{path:any}", shared.show_shared, public=True),
    route("/s/{secret}/raw/{path:any}", shared.send_shared_file, public=True),
    route("/s/{secret}/zip/{path:any}", shared.send_shared_folder, public=True),
    route("/s/{secret}/rendition/{path:any}", shared.send_shared_rendition, public=True),
    # The installed app
    route("/static/{version}/{name:any}", installing.send_asset, public=True),
    route("/manifest.webmanifest", installing.send_manifest, public=True),
    route("/sw.js", installing.send_service_worker, public=True),
    route("/icons/{name}", installing.send_icon, public=True),
    route("/offline", installing.show_offline, public=True),
    route("/install", installing.show_help),
    # JSON
    route("/healthz", status_api.health, public=True),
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
