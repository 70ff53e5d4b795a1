"""Who may use each route, and requests that would give a hidden source away if the route let them.

A new route goes into PUBLIC, OWNERS or MEMBERS. A request is an address, or an address and a body: a dict
for a form, `Json`, or bytes. In any of them, these stand for something that the asker may not see:

    {source} {folder} {file} {picture}    locations; each request gets a memory file of its own
    {entry} {change} {version}            that file's entry, its change that waits for review, a version of it
    {trashed} {decision} {share} {token}  ids of what the owner did there
    {talk} {proposal}                     a conversation there, and a proposal that quotes it

MINE is a file that the asker may change, and WORD occurs only in the hidden source.
"""


class Json(dict):
    pass


WORD = "zanzibarite"
MINE = "family/.claude/projects/-srv-garden/memory/hedge.md"

PUBLIC = {
    "GET /sign-in",
    "POST /sign-in",
    "GET /sign-in/openid",
    "GET /sign-in/openid/callback",
    "GET /setup/{secret}",
    "POST /setup/{secret}",
    "GET /pair/{secret}",
    "POST /pair/{secret}",
    "GET /s/{secret}",
    "POST /s/{secret}",
    "GET /s/{secret}/files/{path}",
    "GET /s/{secret}/raw/{path}",
    "GET /s/{secret}/zip/{path}",
    "GET /s/{secret}/rendition/{path}",
    "GET /static/{version}/{name}",
    "GET /manifest.webmanifest",
    "GET /sw.js",
    "GET /icons/{name}",
    "GET /offline",
    "GET /offline/plan",
    "GET /healthz",
    "GET /connect.py",
    "GET /link.py",
    "GET /.well-known/agent.json",
    "GET /api/v1/openapi.json",
}

OWNERS = {
    "GET /sources",
    "POST /sources/scan",
    "POST /sources/accept-key",
    "POST /sources/identify",
    "POST /sources/confirm-empty",
    "POST /sources/rename",
    "GET /sources/login",
    "POST /sources/login",
    "POST /sources/remove",
    "GET /sources/new",
    "POST /sources/new",
    "POST /archive/orphan/delete",
    "GET /erase",
    "POST /erase",
    "POST /erase/{id}/allow",
    "POST /api/v1/erase",
    "GET /computers",
    "POST /computers",
    "GET /computers/{id}/progress",
    "POST /computers/{id}/end",
    "POST /computers/{id}/remove",
    "GET /model",
    "POST /model/sources",
    "POST /model/reflect",
    "GET /people",
    "POST /people",
    "GET /people/{id}",
    "POST /people/{id}",
    "POST /people/{id}/link",
    "POST /people/{id}/sign-out",
    "POST /people/{id}/remove",
}


def tool(name, **arguments):
    call = {"name": name, "arguments": arguments}
    return "/mcp", Json(jsonrpc="2.0", id=1, method="tools/call", params=call)


# The word, its beginning, a slip in it, one that both sources have, and filters.
_QUERIES = [
    *(
        WORD,
        "zanzib",
        "zanzibarete",
        "hedge",
        f"{WORD}+hedge",
        f"hedge+-{WORD}",
        "%22hedge+hides%22+hedge%3F",
    ),
    *(f"%23{WORD}", f"path:{WORD}", "kind:memory", "ext:png", "hedge+source:{source}"),
]

# A route with an empty list takes nothing that names a source, and is asked as it is.
MEMBERS = {
    # Lists
    "GET /": ["/", "/?agents", "/?kind=diary", "/?source={source}"],
    "GET /changes": ["/changes?folder=family", "/changes?folder={source}&area=.claude"],
    "GET /news": ["/news?since=1", "/news?since=1&source={source}"],
    "GET /stale": [],
    "POST /mute/{location}": [("/mute/{folder}", {"muted": "true"})],
    "GET /projects": [],
    "GET /projects/{id}": ["/projects/garden", "/projects/{source}"],
    "GET /projects/{id}/work": ["/projects/garden/work?oldest=0&newest=9999999999"],
    "POST /projects/{id}/rename": [("/projects/{source}/rename", {"name": "mine"})],
    "POST /projects/{id}/merge": [("/projects/garden/merge", {"into": "{source}"})],
    "POST /projects/{id}/separate": ["/projects/{source}/separate"],
    "POST /projects/{id}/hide": [("/projects/{source}/hide", {"hidden": "true"})],
    "GET /api/v1/projects": [],
    "GET /search": [
        "/search",
        *(f"/search?q={query}" for query in _QUERIES),
        "/search?q=hedge&source={source}",
    ],
    "POST /search/recent": [],
    "POST /search/recent/clear": [],
    "POST /search/saved": [],
    # It needs a model, so tests/language_model/test_questions.py names a hidden source to it.
    "POST /ask": [],
    "GET /memory": ["/memory", "/memory?kind=instructions", "/memory?project=garden"],
    "GET /memory/health": [],
    "GET /diary": ["/diary", "/diary?month=2020-03", "/diary?day=2020-03-02", "/diary?week=2020-03-02"],
    "GET /files": [],
    "GET /files/": [],
    "GET /api/v1/status": [],
    "POST /api/v1/sync": ["/api/v1/sync?source={source}"],
    "GET /api/v1/search": [
        *(f"/api/v1/search?q={query}" for query in _QUERIES),
        "/api/v1/search?q=hedge&source={source}",
    ],
    "GET /api/v1/recent": ["/api/v1/recent", "/api/v1/recent?source={source}"],
    "GET /api/v1/conversations": ["/api/v1/conversations", "/api/v1/conversations?source={source}"],
    "GET /api/v1/files": [],
    "GET /api/v1/files/": [],
    # Reading
    "GET /files/{location}": [
        f"/files/{MINE}",
        "/files/family/garden.md",
        "/files/{source}",
        "/files/{file}",
    ],
    "GET /raw/{location}": ["/raw/{file}"],
    "GET /export/{location}": ["/export/{file}"],
    "GET /zip/{location}": ["/zip/{folder}"],
    "POST /zip/{location}": [("/zip/{source}", {"names": "CLAUDE.md"})],
    "GET /tree/{location}": ["/tree/", "/tree/family", "/tree/{source}"],
    "GET /go": ["/go", f"/go?q={WORD}", "/go?q=memory", "/go?q=hedge"],
    "GET /rendition/{location}": [
        "/rendition/{picture}?v=1",
        "/rendition/{picture}?width=640",
        "/rendition/{file}?form=subtitles",
    ],
    "GET /api/v1/files/{location}": ["/api/v1/files/{folder}"],
    "GET /api/v1/entries/{id}": ["/api/v1/entries/{entry}", "/api/v1/entries/{change}"],
    "GET /api/v1/entries/{id}/around": ["/api/v1/entries/{entry}/around"],
    # Agents
    "GET /connect": [],
    "POST /api/v1/link": [],
    "PUT /api/v1/link/files/{path}": [("/api/v1/link/files/.claude/CLAUDE.md", b"Mine.")],
    "DELETE /api/v1/link/files/{path}": ["/api/v1/link/files/.claude/CLAUDE.md"],
    "POST /api/v1/link/writes": [],
    "POST /api/v1/link/refusals": [],
    "POST /connect": [("/connect", {"name": "laptop", "source:{source}": "on"})],
    "POST /connect/{id}/revoke": ["/connect/{token}/revoke"],
    "GET /recall": [
        "/recall",
        f"/recall?q={WORD}+hedge",
        "/recall?q=hedge&as=tool",
        "/recall?q=trim+hedge&as=call",
    ],
    "GET /connect/{id}/first-call": ["/connect/{token}/first-call"],
    "POST /recall/{id}/cues": [("/recall/{entry}/cues", {"when": "hedge"})],
    "POST /recall/{id}/verdict": [("/recall/{entry}/verdict", {"session": "s", "verdict": "wrong"})],
    "POST /recall/{id}/verdicts/clear": ["/recall/{entry}/verdicts/clear"],
    "POST /api/v1/entries/{id}/cues": [("/api/v1/entries/{entry}/cues", Json(when=["hedge"]))],
    "POST /recall/{id}/again": ["/recall/{entry}/again"],
    "GET /api/v1/recall": [f"/api/v1/recall?q={WORD}+hedge"],
    "POST /api/v1/recall": [("/api/v1/recall", Json(query=f"{WORD} hedge"))],
    "POST /api/v1/hook": [("/api/v1/hook", Json(prompt=f"When is the {WORD} hedge cut?", cwd="/srv/garden"))],
    "POST /api/v1/remember": [("/api/v1/remember", Json(text="Cut it in May.", supersedes="{entry}"))],
    "POST /api/v1/entries/{id}/outcome": [("/api/v1/entries/{entry}/outcome", Json(success=False))],
    "POST /mcp": [
        ("/mcp", Json(jsonrpc="2.0", id=1, method="tools/list")),
        tool("search", query=f"{WORD} hedge"),
        tool("search", query="hedge", source="{source}"),
        tool("recent"),
        tool("recall", query=f"{WORD} hedge"),
        tool("read", id="{entry}"),
        tool("read", id="{entry}", around=True),
        tool("remember", text="Cut it in June.", supersedes="{entry}"),
        tool("next_conversation"),
        tool("propose", text="Cut it.", quotes=[{"conversation": "{talk}", "text": "the hedge"}]),
        tool("add_cues"),
        tool("add_cues", id="{entry}", when=["hedge"]),
        tool("report_outcome", id="{entry}", success=False),
    ],
    # Writing
    "GET /edit/{location}": ["/edit/{file}"],
    "GET /compare/{location}": ["/compare/{file}"],
    "POST /compare/{location}": [("/compare/{file}", {"keep": "copy"})],
    "POST /edit/{location}": [("/edit/{file}", {"text": "Mine now.", "version": "old"})],
    "GET /new-file/{location}": ["/new-file/{folder}?name=new"],
    "POST /preview/{location}": [("/preview/{file}", {"text": "# New"})],
    "GET /suggestions/{location}": [
        "/suggestions/{file}?link=",
        "/suggestions/{file}?tag=",
        f"/suggestions/{MINE}?link=zanzib",
        f"/suggestions/{MINE}?tag=",
    ],
    "GET /moved/{location}": ["/moved/{file}"],
    "GET /link-offers": [],
    "POST /link-offers/{location}": [("/link-offers/{source}", {"answer": "update"})],
    "POST /api/v1/move": [
        ("/api/v1/move", Json({"from": "{file}", "to": "family/taken.md"})),
        ("/api/v1/move", Json({"from": "family/spare.md", "to": "{folder}/spare.md"})),
    ],
    "POST /tick/{location}": [
        ("/tick/{file}", {"task": "Cut", "position": "0", "among": "1", "done": "true"})
    ],
    "GET /encoding/{location}": ["/encoding/{file}"],
    "POST /encoding/{location}": [("/encoding/{file}", {"encoding": "cp1250"})],
    "GET /capture": [],
    "POST /capture": [("/capture", {"text": "A thought", "to": "{folder}"})],
    "POST /capture/shared": [],
    "GET /actions/{location}": ["/actions/{file}"],
    "GET /select/{location}": ["/select/{folder}"],
    "GET /places/{location}": [
        "/places/",
        "/places/family?start=1",
        f"/places/?q={WORD}",
        "/places/{source}",
    ],
    "GET /operations/{id}": ["/operations/1"],
    "POST /operations/{id}/stop": ["/operations/1/stop"],
    # These take their place in a header, so tests/writing/test_uploads.py checks their rights.
    "OPTIONS /api/v1/uploads": [],
    "POST /api/v1/uploads": [],
    **{
        f"{method} /api/v1/uploads/{{id}}": ["/api/v1/uploads/1"]
        for method in ("HEAD", "PATCH", "DELETE", "POST")
    },
    "GET /free-name/{location}": ["/free-name/{file}"],
    "GET /settled": [],
    "POST /new-folder/{location}": [("/new-folder/{source}", {"name": "new"})],
    "POST /rename/{location}": [("/rename/{file}", {"name": "renamed.md"})],
    "POST /move/{location}": [
        ("/move/{file}", {"to": "family"}),
        ("/move/family/spare.md", {"to": "{source}"}),
    ],
    "POST /copy/{location}": [("/copy/{file}", {"to": "family"}), (f"/copy/{MINE}", {"to": "{source}"})],
    "POST /pin/{location}": [("/pin/{file}", {"pinned": "true"})],
    "PUT /api/v1/files/{location}": [("/api/v1/files/{source}/put.md", b"Mine.")],
    "DELETE /api/v1/files/{location}": ["/api/v1/files/{file}"],
    "GET /archive": [],
    "POST /archive/delete": [("/archive/delete", {"before": "2999-01-01"})],
    "POST /archive/delete/{location}": ["/archive/delete/{file}"],
    "GET /api/v1/archive": ["/api/v1/archive", "/api/v1/archive?source={source}"],
    "DELETE /api/v1/archive/{location}": ["/api/v1/archive/{file}"],
    "GET /trash": [],
    "POST /trash/{id}/restore": ["/trash/{trashed}/restore"],
    "POST /trash/{id}/delete": ["/trash/{trashed}/delete"],
    "POST /api/v1/trash/{id}/restore": ["/api/v1/trash/{trashed}/restore"],
    "POST /trash/empty": ["/trash/empty?until=9999999999"],
    # Review and history
    "GET /review": ["/review", "/review?change={change}", "/review?done={decision}"],
    "GET /review/all": [],
    "GET /review/decisions": [],
    "GET /history/{location}": ["/history/{file}", "/history/{file}?version={version}"],
    "POST /history/{location}": [("/history/{file}", {"version": "{version}"})],
    "POST /review/decisions/{number}/undo": ["/review/decisions/{decision}/undo"],
    "POST /review/{id}/keep": ["/review/{change}/keep"],
    "POST /review/{id}/correct": [("/review/{entry}/correct", {"text": "Wrong."})],
    "POST /review/{id}/forget": ["/review/{entry}/forget"],
    "POST /review/{id}/withdraw": ["/review/{entry}/withdraw"],
    "POST /review/keep-all": [("/review/keep-all", {"version": "old"})],
    "POST /review/write": [],
    "GET /review/passed": [],
    "POST /review/passed": [("/review/passed", {"location": "{file}"})],
    "POST /review/conflicts/{id}": [("/review/conflicts/{entry}", {"choice": "replace", "version": "old"})],
    "POST /review/proposals/{id}/keep": ["/review/proposals/{proposal}/keep"],
    "POST /review/proposals/{id}/reject": ["/review/proposals/{proposal}/reject"],
    "GET /conversations/{id}/remember": ["/conversations/{talk}/remember"],
    "POST /conversations/{id}/remember": [("/conversations/{talk}/remember", {"text": "Cut it in May."})],
    "POST /api/v1/proposals": [
        ("/api/v1/proposals", Json(text="Cut it.", quotes=[{"conversation": "{talk}", "text": "the hedge"}]))
    ],
    "POST /review/{id}/pass": ["/review/{change}/pass"],
    "GET /review/fix": ["/review/fix?findings={finding}"],
    "POST /api/v1/review/write": [],
    "POST /review/fix": [("/review/fix", {"findings": "{finding}"})],
    "GET /api/v1/review": ["/api/v1/review", "/api/v1/review?by=file", "/api/v1/review?source={source}"],
    "POST /api/v1/entries/{id}/keep": ["/api/v1/entries/{entry}/keep"],
    "POST /api/v1/entries/{id}/correct": [("/api/v1/entries/{entry}/correct", Json(text="Wrong."))],
    "POST /api/v1/entries/{id}/forget": ["/api/v1/entries/{change}/forget"],
    "POST /api/v1/decisions/{number}/undo": ["/api/v1/decisions/{decision}/undo"],
    "POST /api/v1/review/keep": ["/api/v1/review/keep?source={source}"],
    # A person's own
    "GET /shares": [],
    "POST /shares/revoke": [("/shares/revoke", {"share": "{share}"})],
    "GET /shares/new/{location}": ["/shares/new/{file}"],
    "POST /shares/new/{location}": [("/shares/new/{file}", {"hours": "1"})],
    "GET /notifications": [],
    "POST /notifications": [],
    "POST /notifications/devices": [],
    "POST /notifications/urls": [],
    "POST /notifications/{id}/test": ["/notifications/1/test"],
    "POST /notifications/{id}/remove": ["/notifications/1/remove"],
    "GET /open/{id}": ["/open/{entry}"],
    "GET /account": [],
    "POST /account/password": [],
    "POST /account/sign-out": [],
    "GET /pair": [],
    "POST /pair": [],
    "GET /saved": [],
    "GET /install": [],
    "POST /account/sign-out-everywhere": [],
    "POST /sign-out": [],
}
