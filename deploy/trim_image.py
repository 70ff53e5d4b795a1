"""Makes the image's installation smaller. Run it with that installation's Python; it needs gcc and binutils.

It ends by decoding a file of each kind, so that a library's new version breaks the build and not a server.
"""

import ast
import importlib.util
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

PACKAGES = Path(sysconfig.get_path("purelib"))
OWN = PACKAGES / "pocketleaf"
UNUSED = (
    "**/tests",
    "**/__pycache__",
    "**/*.pyi",
    "**/*.pxd",
    "**/*.[ch]",
    "*.dist-info/sboms",
    "apprise/i18n",
    "apsw/sqlite_extra_binaries",
    "numpy/f2py",
    "zstandard/_cffi*",
)
# S3 and its logins.
AWS_SERVICES = re.compile(r"s3|sts|sso.*|signin")
# Wheels bundle these for encoding, rating and recording video, which Pocketleaf never does.
NEVER_CALLED = re.compile(r"lib(x26[45]|SvtAv1Enc|vmaf|drm|xcb|Xau)-")


def run(*command: object, text: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def delete_unused() -> None:
    services = [path for path in PACKAGES.glob("botocore/data/*/") if not AWS_SERVICES.fullmatch(path.name)]
    for path in [*services, *(path for pattern in UNUSED for path in PACKAGES.glob(pattern))]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def pack_long_licences() -> None:
    for folder in PACKAGES.glob("*.dist-info/licenses"):
        if sum(path.stat().st_size for path in folder.rglob("*")) > 1 << 20:
            shutil.make_archive(str(folder), "xztar", folder)
            shutil.rmtree(folder)


def shrink_libraries() -> None:
    libraries = list(PACKAGES.glob("**/*.so*"))
    imported = {
        name for library in libraries for name in run("nm", "--dynamic", "--undefined-only", library).split()
    }
    for library in libraries:
        if not library.parent.name.endswith(".libs"):
            run("strip", "--strip-unneeded", library)
        elif NEVER_CALLED.match(library.name):
            replace_with_stub(library, imported)


def replace_with_stub(library: Path, imported: set[str]) -> None:
    """Keep only the names that other libraries need in order to load.

    The rest includes C++ templates, whose stubs would take the place of the other libraries' own copies.
    """
    symbols = [line.split() for line in run("nm", "--dynamic", "--defined-only", library).splitlines()]
    source = "".join(
        f"long {name}(void) {{ return 0; }}\n" if kind in "TWi" else f"char {name}[64];\n"
        for _, kind, name in symbols
        # The C++ library has its own, which do throw.
        if name in imported and "__throw_" not in name
    )
    run("gcc", "-shared", "-fPIC", "-nostdlib", "-w", "-s", "-xc", "-", "-o", library, text=source)


def compile_what_is_used() -> None:
    """Import all that Pocketleaf imports anywhere, which writes the bytecode of those modules alone."""
    sys.dont_write_bytecode = False
    names = set()
    for file in OWN.rglob("*.py"):
        if file.stem != "__main__" and file.parent.name != "migrations":
            names.add(".".join(file.relative_to(PACKAGES).with_suffix("").parts).removesuffix(".__init__"))
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module)
    # An extra may not be installed, and some modules exist only for type checkers or other systems.
    for name in sorted(name for name in names if importlib.util.find_spec(name.partition(".")[0])):
        importlib.import_module(name)
    # It loads all its plugins for each notification.
    importlib.import_module("apprise").Apprise().details()


def try_decoders() -> None:
    import av
    import pillow_heif
    from PIL import Image

    samples = OWN / "demo/drawn"
    pillow_heif.register_heif_opener()
    Image.open(next(samples.glob("*.heic"))).load()
    with av.open(next(samples.glob("*.mp4"))) as film:
        next(film.decode(video=0)).to_image()


if __name__ == "__main__":
    delete_unused()
    pack_long_licences()
    shrink_libraries()
    compile_what_is_used()
    try_decoders()
