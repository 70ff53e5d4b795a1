"""Agents delete old transcripts by themselves. This works out when, with the standard library alone."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

_DAY = 86400
_UNITS = {"h": 3600, "d": _DAY, "w": 7 * _DAY, "m": 30 * _DAY}


def cleanup_period(folder: Path, path: str, modified: float) -> float | None:
    """Return the age in seconds at which an agent deletes a file, or None if it never does.

    `folder` is the agent's own, such as `~/.claude`, and `path` starts there. The file need not exist.
    """
    if re.fullmatch(r"projects/[^/]+/([^/]+|[^/]+/subagents/.+)\.jsonl", path):
        days = _setting(folder, "cleanupPeriodDays")
        # Whoever sets 0 wants no transcripts at all.
        return (days * _DAY or None) if type(days) in (int, float) and days >= 0 else 30 * _DAY
    if chat := re.fullmatch(r"(tmp/[^/]+/chats)/.+\.jsonl?", path):
        rules = _setting(folder, "general", "sessionRetention")
        rules = rules if isinstance(rules, dict) else {}
        if rules.get("enabled") is False:
            return None
        if type(most := rules.get("maxCount")) is int and 0 < most <= _count_newer(
            folder / chat[1], modified
        ):
            return 0
        age = re.fullmatch(r"([1-9][0-9]{0,8})([hdwm])", str(rules.get("maxAge", "30d")))
        return int(age[1]) * _UNITS[age[2]] if age else None
    return None


def _count_newer(chats: Path, modified: float) -> int:
    try:
        return sum(each.stat().st_mtime > modified for each in chats.glob("session-*.json*"))
    except OSError:
        return 0


def _setting(folder: Path, *keys: str) -> Any:
    try:
        data = (folder / "settings.json").read_bytes()
        text = data.decode(json.detect_encoding(data), "replace")
        # Gemini CLI allows comments.
        value = json.loads(re.sub(r'(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', r"\1", text))
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
