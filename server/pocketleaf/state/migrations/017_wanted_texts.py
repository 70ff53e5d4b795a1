"""Review stores whole texts where it stored lists of statements and of edits, and gets two new tables.

This file is frozen, so it imports none of our code and repeats what it needs of it.
"""

import json
import re
import sqlite3
import unicodedata
import zlib
from difflib import SequenceMatcher
from hashlib import blake2b
from typing import Any

_SCHEMA = """
ALTER TABLE changes ADD COLUMN urgency INTEGER NOT NULL DEFAULT 0;
CREATE TABLE rejections (
    sentence TEXT NOT NULL,
    entry TEXT NOT NULL REFERENCES tracked ON DELETE CASCADE,
    PRIMARY KEY (sentence, entry)
) WITHOUT ROWID;
CREATE INDEX rejections_of_entry ON rejections (entry);
CREATE TABLE pass_rules (
    source TEXT NOT NULL, path TEXT NOT NULL, type TEXT NOT NULL, UNIQUE (source, path, type)
);
CREATE TRIGGER passing_file_moved AFTER UPDATE OF source, path ON versioned_files BEGIN
    UPDATE OR IGNORE pass_rules SET source = new.source, path = new.path
    WHERE source = old.source AND path = old.path; END;
CREATE INDEX tracked_amended ON tracked (source) WHERE (json_extract(review, '$.forgotten')
    OR json_type(review, '$.wanted') IS NOT NULL OR json_array_length(review, '$.withheld'));
CREATE INDEX tracked_passed ON tracked (source) WHERE json_extract(review, '$.passed');
UPDATE tracked SET diff_summary = replace(diff_summary, ', "anchors": []', '');
UPDATE versions SET diff_summary = replace(diff_summary, ', "anchors": []', '');
"""
_HEADER = re.compile(r"---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_LAYOUT = re.compile(r"[-=*_|:. \t]*")
_BOOKKEEPING = re.compile(
    r"""[ \t]*(?:(?:metadata|meta):[ \t]*|(?:(?:(?:last|first|origin|use|access|hit|success|failure)[ _-]?)?
    (?:modified|updated|created|accessed|date|time(?:stamp)?|session|confirm(?:ed|ations?)|count|outcomes?)
    (?:[ _-]?(?:at|on|id|count|date|time|modified|updated|created))? | id | uuid):(?:[ \t]+|$)
    (?:[a-z]{1,4}[_-])? (?: \b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b | \b(?:true|false|[ap]m|utc)\b
    | \b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b
    | (?<=\d)(?:st|nd|rd|th) | [\da-ftz\s:.,+/"'-] )*+)""",
    re.IGNORECASE | re.VERBOSE,
)
_TABLE_RULE = re.compile(r"(?=.*\|)[-|: \t]{3,}")
_BARE_TABLE_HEAD = re.compile(r"(?:\A|(?<=\n\n))\|.*\|\n(?=\|.*[^-|: \n])")
_WORD = re.compile(r"\d+(?:[.,:-]\d+)+|[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[+#<>=%$€£]")

Json = dict[str, Any]


def upgrade(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA.split(";\n"):
        connection.execute(statement)
    entries = {}
    for (entry_id,) in connection.execute("SELECT id FROM tracked").fetchall():
        row = connection.execute("SELECT entry, review FROM tracked WHERE id = ?", (entry_id,)).fetchone()
        entries[entry_id] = source = _wording(json.loads(row[0]))
        if (review := _review(old := json.loads(row[1]), source)) != old:
            sql = "UPDATE tracked SET review = ?, digest = NULL WHERE id = ?"
            connection.execute(sql, (json.dumps(review), entry_id))
        rejected = [(each, entry_id) for each in review.get("rejected", ())]
        connection.executemany("INSERT INTO rejections VALUES (?, ?)", rejected)
    # The app works out the rows in `changes` again for the entries without a digest.
    connection.execute("UPDATE tracked SET digest = NULL WHERE id IN (SELECT entry FROM changes)")
    moved = dict(map(tuple, connection.execute("SELECT former, entry FROM moved_entries").fetchall()))
    for number, packed in connection.execute("SELECT id, steps FROM decisions").fetchall():
        steps = json.loads(zlib.decompress(packed))
        for entry_id, change in steps.get("reviews", {}).items():
            source = entries.get(entry_id) or entries.get(moved.get(entry_id), {"text": "", "fields": {}})
            for side, review in change.items():
                change[side] = {"source": source, "review": _review(review, source)}
        packed = zlib.compress(json.dumps(steps).encode())
        connection.execute("UPDATE decisions SET steps = ? WHERE id = ?", (packed, number))


def _wording(entry: Json) -> Json:
    facts = entry.get("facts", {})
    labels = facts | {"title": entry["title"], "tags": ", ".join(entry.get("tags", ()))}
    fields = {name: labels.get(name, "") for name in facts.get("stated_labels", ())}
    return {"text": entry.get("text", ""), "fields": fields | entry.get("prose_fields", {})}


def _review(old: Json, source: Json) -> Json:
    review = {name: value for name, value in old.items() if name not in ("accepted", "amendments")}
    edits = old.get("amendments", [])
    if old.get("accepted") is not None:
        review["accepted"] = _amended(_of_statements(old["accepted"], source["text"]), edits)
    if edits and (wanted := _amended(source, edits)) != source:
        review["wanted"] = wanted
        kept = {_digest(line) for line in wanted["text"].split("\n")}
        dropped = (edit["old"] for edit in edits if edit["old"])
        said = {_digest(each["text"]) for each in dropped if each["shape"] in ("item", "prose", "row")}
        review["rejected"] = sorted(said - kept)
    return review


def _of_statements(statements: list[Json], present: str) -> Json:
    """Return the text that has these statements, and the present text's layout wherever they are in it."""
    header, body = _halves(present)
    of_header = [each for each in statements if each["shape"] == "field"]
    of_body = [each for each in statements if each["shape"] not in ("field", "record-field")]
    of_record = (each["text"].partition(": ") for each in statements if each["shape"] == "record-field")
    if of_header or header:
        opening, *lines, closing = (header or "---\n---\n").removesuffix("\n").split("\n")
        header = "\n".join([opening, *_laid_out(of_header, lines, _BOOKKEEPING), closing, ""])
    kept = {line for each in of_body for line in each["text"].split("\n")}
    lines = _laid_out(of_body, body.split("\n"), _LAYOUT)
    # A table's row of dashes was not stored. It belongs below the first row, and nowhere else.
    lines = [
        line
        for at, line in enumerate(lines)
        if line in kept or not _TABLE_RULE.fullmatch(line) or _is_first_row(lines, at - 1)
    ]
    body = _BARE_TABLE_HEAD.sub(_with_rule, "\n".join(lines))
    return {
        "text": header + body if statements else "",
        "fields": {name: value for name, _, value in of_record},
    }


def _is_first_row(lines: list[str], at: int) -> bool:
    return at >= 0 and "|" in lines[at] and not (at and "|" in lines[at - 1])


def _with_rule(head: re.Match[str]) -> str:
    return head[0] + "| --- " * (head[0].count("|") - 1) + "|\n"


def _laid_out(statements: list[Json], present: list[str], layout: re.Pattern[str]) -> list[str]:
    wanted = [
        (line, "\n\n" in each.get("gap", "") and not number)
        for each in statements
        for number, line in enumerate(each["text"].split("\n"))
    ]
    result: list[str] = []
    steps = SequenceMatcher(None, present, [line for line, _ in wanted], autojunk=False).get_opcodes()
    for tag, start, end, first, last in steps:
        if tag == "equal":
            result += [""] if wanted[first][1] and result and result[-1].strip() else []
            result += present[start:end]
            continue
        kept = [line for line in present[start:end] if not line.strip() or layout.fullmatch(line)]
        leading = next((number for number, line in enumerate(present[start:end]) if line not in kept), 0)
        result += kept[:leading]
        for line, is_apart in wanted[first:last]:
            result += ["", line] if is_apart and result and result[-1].strip() else [line]
        for line in kept[leading:]:
            result += [line] if line.strip() or not result or result[-1].strip() else []
    return result


def _amended(wording: Json, edits: list[Json]) -> Json:
    text, fields = wording["text"], dict(wording["fields"])
    for edit in edits:
        old, new = edit["old"], edit["new"]
        if (old or new)["shape"] == "record-field":
            name, _, value = (new or old)["text"].partition(": ")
            if _squeezed(fields.get(name, "")) == _squeezed(old["text"].partition(": ")[2] if old else ""):
                fields = fields | {name: value} if new else {n: v for n, v in fields.items() if n != name}
        elif old and (found := _find(text, old)):
            before, after = text[: found.start()], text[found.end() :]
            is_apart = before.endswith("\n\n") or not before
            text = before + (new["text"] + after if new else after.lstrip("\n") if is_apart else after[1:])
        elif not old and not _find(text, new):
            text = _inserted(text, new, edit.get("anchors", []))
    return {"text": text, "fields": fields}


def _find(text: str, statement: Json) -> re.Match[str] | None:
    bullet = _BULLET.pattern if statement["shape"] == "item" else r"[ \t]*"
    words = _BULLET.sub("", statement["text"], 1) if statement["shape"] == "item" else statement["text"]
    pattern = r"\s+".join(map(re.escape, words.split()))
    return re.search(rf"^{bullet}{pattern}[ \t]*$", text, re.MULTILINE)


def _inserted(text: str, statement: Json, anchors: list[int]) -> str:
    """Insert a statement after the nearest of those that stood above it, which `anchors` has checksums of."""
    header, body = _halves(text)
    if statement["shape"] == "field":
        opening, _, rest = (header or "---\n---\n").partition("\n")
        return f"{opening}\n{statement['text']}\n{rest}{body}"
    ends = {}
    for line in re.finditer(r"(?m)^.*\S.*", body):
        words = line[0][bullet.end() :] if (bullet := _BULLET.match(line[0])) else line[0]
        ends[zlib.crc32(_squeezed(words).encode())] = line.end()
    end = next((ends.get(each, 0) for each in anchors if each in ends or not each), len(body.rstrip("\n")))
    if not end:
        start = len(body) - len(body.lstrip("\n"))
        return f"{header}{body[:start]}{statement['text']}\n{body[start:]}"
    gap = statement.get("gap") or "\n"
    return f"{header}{body[:end]}{gap}{statement['text']}{body[end:]}"


def _halves(text: str) -> tuple[str, str]:
    end = found.end() if (found := _HEADER.match(text, 0, 32 * 1024)) and ":" in found[0] else 0
    return text[:end], text[end:]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _digest(statement: str) -> str:
    text = statement[bullet.end() :] if (bullet := _BULLET.match(statement)) else statement
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    said = " ".join(word for word in words if word not in ("a", "an", "the", "always", "also", "please"))
    return blake2b(said.encode(), digest_size=8).hexdigest()
