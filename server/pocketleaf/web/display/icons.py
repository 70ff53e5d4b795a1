"""Line icons on a grid of 24. They are inline, so they cost no request and take the text's colour."""

from functools import cache

from markupsafe import Markup

_PATHS = {
    "back": "M14.5 5.5 8 12l6.5 6.5",
    "book": "M7 3.5h10a2 2 0 0 1 2 2v13a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-13a2 2 0 0 1 2-2zM9 8.5h6M9 12.5h3.5",
    "box": "M4 4.5h16v4H4zM5.5 8.5v11h13v-11M10 12.5h4",
    "check": "m5 12.5 4.5 4.5L19 7.5",
    "clock": "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM12 7.5V12l3 2",
    "close": "m6.5 6.5 11 11m0-11-11 11",
    "code": "M8.5 7.5 4 12l4.5 4.5m7-9L20 12l-4.5 4.5",
    "download": "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
    "file": "M6 3.5h7.5l5 5v12H6zM13.5 3.5v5h5",
    "folder": "M3.5 5.5h6l2 3h9v10.5h-17z",
    "fork": "M12 20.5V13L6.5 4.5M12 13l5.5-8.5",
    "leaf": "M6.5 17.5C4.5 9.5 10 4.5 19.5 4.5c0 9.5-5 15-13 13zM4 20l9.5-9.5",
    "link": "m10 14 4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13m-4 4-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
    "list": "M4.5 6.5h15M8.5 12h11M8.5 17.5h11",
    "lock": "M5.5 10.5h13v10h-13zM8.5 10.5v-3a3.5 3.5 0 0 1 7 0v3",
    "more": "M5 11.3a.7.7 0 1 0 .01 0M12 11.3a.7.7 0 1 0 .01 0M19 11.3a.7.7 0 1 0 .01 0",
    "next": "M9.5 5.5 16 12l-6.5 6.5",
    "note": "M6 3.5h7.5l5 5v12H6zM9.5 12.5H15M9.5 16.5H15",
    "offline": "M7.5 18.5H17M9 6.2a6 6 0 0 1 8.8 4.4 4 4 0 0 1 2.7 5.8"
    "M6.3 9.7a4.5 4.5 0 0 0 1.2 8.8M4 4l16 16",
    "pen": "m4.5 19.5 1-4.5L16 4.5 19.5 8 9 18.5z",
    "phone": "M8.5 3h7A1.5 1.5 0 0 1 17 4.5v15a1.5 1.5 0 0 1-1.5 1.5h-7"
    "A1.5 1.5 0 0 1 7 19.5v-15A1.5 1.5 0 0 1 8.5 3zM11 18h2",
    "picture": "M3.5 4.5h17v15h-17zM4 16.5 9 11l5 5.5 2.5-2.5 3.5 3.5",
    "play": "M8 5v14l11-7z",
    "plus": "M12 5.5v13M5.5 12h13",
    "refresh": "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 9m0-4.5V9H15",
    "search": "M11 4.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zm5 11.5 4.5 4.5",
    "share": "M12 15V3.5m-4 4 4-4 4 4M5.5 12v8.5h13V12",
    "sign-out": "M10 4.5H5v15h5m5-12 4.5 4.5-4.5 4.5M9.5 12H19",
    "sound": "M4.5 9.5v5H8l5 4v-13l-5 4zM16.5 8.5a5 5 0 0 1 0 7",
    "stack": "m12 4 8.5 4.5L12 13 3.5 8.5zM3.5 12.5 12 17l8.5-4.5M3.5 16.5 12 21l8.5-4.5",
    "table": "M4 5h16v14H4zM4 10h16M10 5v14",
    "talk": "M4.5 5h15v11h-9l-4 4v-4h-2z",
    "up": "M12 19V5.5M6.5 11 12 5.5l5.5 5.5",
    "warning": "M12 4 3 19.5h18zM12 10v4.5m0 2.5v.01",
}


@cache
def icon(name: str) -> Markup:
    return Markup('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>').format(
        _PATHS[name]
    )
