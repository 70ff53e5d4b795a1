"""Any rename leaves every link pointing at the same file, and every other byte alone.

Where a link points is taken from the rendered page, whose parser shares no code with the rewriter's.
"""

import posixpath
import random
import re
import shutil
from html import unescape
from urllib.parse import quote

import pytest

from pocketleaf.content import front_matter
from pocketleaf.content.file import File
from pocketleaf.content.link_resolver import LinkResolver, Relocation
from pocketleaf.content.relinking import Relinker, applied, reverting
from pocketleaf.content.vault import App, Vault
from pocketleaf.model import Location, Node, NodeType, SourceName, fold_path
from pocketleaf.rendering.link_targets import locate
from pocketleaf.rendering.markdown import to_html
from pocketleaf.rendering.view import ViewRequest

SOURCE = SourceName("notes")
FOLDERS = ["", "Trips", "Trips/Japan", "Old notes", "Old notes/Trips", "é"]
STEMS = [
    "Kyoto",
    "kyoto 2",
    "Plan",
    "Café",
    "Cafe\u0301 bar",
    "Dr. Who",
    "Dad's (old)",
    "50% & more",
    'A "B"',
    "京都",
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]
# In a note's pattern, it stands for a link's target.
SLOT = "\ue000"


def some_path(rng, ending):
    return posixpath.join(rng.choice(FOLDERS), rng.choice(STEMS) + ending)


def some_link(rng, note, file):
    """Returns a link's form and its target."""
    relative = posixpath.relpath(f"/{file}", f"/{posixpath.dirname(note)}")
    name = rng.choice(
        [posixpath.basename(file)] * 3 + [file, f"./{relative}", "/".join(file.split("/")[-2:])]
    )
    name = rng.choice([str, str, str.upper])(name.removesuffix(".md") if rng.random() < 0.9 else name)
    wiki = ["[[{}]]", "![[{}]]", "[[{}|shown]]", "[[{}#Part]]", "[[ {} ]]", "[[{}#^b1|x]]", "**[[{}]]**"]
    paths = ["[t]({})", "![]({})", '[t]({} "Title")', "[t]({}#part)", "[`t`]({})", '<img src="{}">']
    form, target = rng.choice(
        [
            *[(rng.choice(wiki), name)] * 4,
            (
                rng.choice(paths),
                quote(rng.choice([relative, relative, f"./{relative}", posixpath.basename(file)])),
            ),
            ("[t](<{}>)", relative.replace("%", "%25")),
            ("[![p](https://example.org/p.png)]({})", quote(relative)),
        ]
    )
    return form.format(SLOT), target


def some_note(rng, note, files):
    """Returns a pattern, and the targets for its slots. Code and escapes hold links that are none."""
    pattern, targets = "", []
    if rng.random() < 0.4:
        name = posixpath.basename(rng.choice(files)).removesuffix(".md")
        mark = rng.choice("'\"")
        pattern += f"---\nplace:\n  - {mark}[[{SLOT}]]{mark}\n---\n"
        targets.append(name.replace(mark, "''" if mark == "'" else '\\"'))
    for number in range(rng.randint(1, 7)):
        file = rng.choice([*files, some_path(rng, ".md")])
        form, target = some_link(rng, note, file)
        whole = form.replace(SLOT, target)
        block = rng.choice(
            [
                *[f"See {form}, ünd so on.  ", f"- a\n    - {form}", f"> {form}", f"# {form}"],
                *[f"``a`b`` {form} `c`", f"`one\ntwo` {form} `x`", f"- ```\n  x\n  ```\n- {form}"],
                *[f"`{whole}`", f"`` ` {whole} ``", f"```md\n{whole}\n```", f"~~~\n{whole}\n~~~"],
                *[f"Text\n\n    {whole}", f"> ```\n> {whole}\n> ```", f"`a\nb {whole}`", "\\[\\[Kyoto]]"],
                *["table", "definition"],
            ]
        )
        if block == "table":
            block, target = f"| a |\n| - |\n| [[{SLOT}\\|x]] |", posixpath.basename(file).removesuffix(".md")
        elif block == "definition":
            block = f"[t][r{number}]\n\n[r{number}]: {SLOT}"
            target = quote(posixpath.relpath(f"/{file}", f"/{posixpath.dirname(note)}"))
        pattern += block + "\n\n"
        targets += [target] * (SLOT in block)
    return pattern, targets


def some_files(rng):
    """Returns each file's text and its pattern, by its path."""
    paths = {
        fold_path(path): path
        for path in (some_path(rng, rng.choice([".md"] * 4 + [".png"])) for _ in range(9))
    }
    files = {}
    for path in paths.values():
        pattern, targets = some_note(rng, path, list(paths.values())) if path.endswith(".md") else ("png", [])
        pieces = pattern.split(SLOT)
        files[path] = "".join(map(str.__add__, pieces, [*targets, ""])), ".+".join(map(re.escape, pieces))
    return files


def some_move(rng, paths):
    folders = sorted({path.rsplit("/", depth)[0] for path in paths for depth in (1, 2) if "/" in path})
    taken = {fold_path(each) for each in (*paths, *folders)}
    while True:
        if folders and rng.random() < 0.3:
            old, new = rng.choice(folders), some_path(rng, "")
            move = Relocation({}, {old: new})
        else:
            old = rng.choice(sorted(paths))
            stem, ending = posixpath.splitext(posixpath.basename(old))
            new = rng.choice([some_path(rng, ending), posixpath.join(rng.choice(FOLDERS), stem + ending)])
            move = Relocation({old: new})
        if fold_path(new) not in taken and not new.startswith(f"{old}/"):
            return old, new, move


def resolver_over(paths, vaults):
    files = [Location(SOURCE, path) for path in paths]
    return LinkResolver(
        lambda name: [each for each in files if fold_path(each.name) == fold_path(name)],
        vaults=vaults,
        exists=lambda location: location.path in paths,
    )


def pointed_at(text, path, paths, vaults):
    """Returns the file that each link on a note's page leads to, or None."""
    header, body = front_matter.split(text)
    html = to_html("\n\n".join([*header.get("place", []), body]))
    file = File(Location(SOURCE, path), Node(path, NodeType.FILE), None)
    request = ViewRequest(file, None, resolver=resolver_over(paths, vaults))
    found = (
        locate(unescape(address), request) for address in re.findall(r'<\w+ (?:href|src)="([^"]*)"', html)
    )
    return [each.path if each and each.path in paths else None for each in found]


def check(before, after, patterns, move, vaults):
    assert set(after) == set(map(move.of_path, before))
    for path, text in before.items():
        now = after[move.of_path(path)]
        assert re.fullmatch(patterns[path], now), (path, text, now)
        old, new = pointed_at(text, path, before, vaults), pointed_at(now, move.of_path(path), after, vaults)
        assert len(old) == len(new), (text, now)
        assert all(move.of_path(was) == got for was, got in zip(old, new, strict=True) if was), (
            path,
            text,
            now,
        )


@pytest.mark.parametrize("vaults", [[], [Vault(App.OBSIDIAN, "")]], ids=["folder", "vault"])
def test_any_rename_keeps_every_link_and_every_other_character(vaults):
    rewritten = 0
    for seed in range(60):
        rng = random.Random(seed)
        files = some_files(rng)
        before = {path: text for path, (text, _) in files.items()}
        move = some_move(rng, before)[2]
        resolver = resolver_over(before, vaults)
        relinker = Relinker(resolver, resolver.after(move, SOURCE), move)
        edits = {path: relinker.edits(text, Location(SOURCE, path)) for path, text in before.items()}
        after = {move.of_path(path): applied(text, edits[path]) for path, text in before.items()}

        check(before, after, {path: pattern for path, (_, pattern) in files.items()}, move, vaults)
        assert all(
            applied(after[move.of_path(path)], reverting(edits[path])) == before[path] for path in before
        )
        rewritten += sum(map(len, edits.values()))
    assert rewritten > 100


@pytest.mark.parametrize("seed", range(3))
def test_renames_in_a_row_keep_each_files_encoding_and_are_undone_byte_for_byte(vault, seed):
    rng = random.Random(seed)
    files = some_files(rng)
    saved_as = {path: (rng.choice(ENCODINGS), rng.choice(["\n", "\r\n"])) for path in files}

    def encoded(text, path):
        encoding, end = saved_as[path]
        return ("\ufeff" * encoding.endswith("be") + text.replace("\n", end)).encode(encoding)

    texts = {path: text for path, (text, _) in files.items()}
    patterns = {path: pattern for path, (_, pattern) in files.items()}
    original = vault.put({path: encoded(text, path) for path, text in texts.items()}).files()
    made = []
    for _ in range(4):
        old, new, move = some_move(rng, texts)
        if (vault / new).exists():
            continue
        assert vault.move(old, new).json()["links"]["broken"] == 0
        made.append((new, old))
        saved_as = {move.of_path(path): each for path, each in saved_as.items()}
        stored = vault.files()
        after = {
            path: data.decode(saved_as[path][0]).removeprefix("\ufeff").replace("\r\n", "\n")
            for path, data in stored.items()
        }
        assert {path: encoded(text, path) for path, text in after.items()} == stored
        check(texts, after, patterns, move, [Vault(App.OBSIDIAN, "")])
        texts, patterns = after, {move.of_path(path): each for path, each in patterns.items()}

    for new, old in reversed(made):
        # A later move may have made a folder of the old name, which is empty again.
        shutil.rmtree(vault / old, ignore_errors=True)
        vault.move(new, old).raise_for_status()
    assert vault.files() == original
