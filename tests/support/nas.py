"""A made-up share of a NAS: photos and papers, among all that systems and programs leave about."""

import io
import os
import time
from datetime import UTC, datetime

from tests.support import documents, photos
from tests.support.files import write

DAY = 86400
ALBUM = "Photos/Summer 2024"
# The tiles of the album, newest first. Their numbers do not follow their dates, nor do the files' times.
TILES = {
    "IMG_0002.JPG": "2024-09-01 00:10:00",
    "IMG_0009.JPG": "2024-08-31 23:50:00",
    "VID_0020.MOV": "2024-08-17 12:00:00",
    "DSC_0300.NEF": "2024-08-12 09:00:00",
    "IMG_0100.HEIC": "2024-08-06 19:00:00",
    **{f"IMG_001{hour - 10}.JPG": f"2024-08-06 {hour}:30:00" for hour in range(14, 9, -1)},
    "DSC_0200.JPG": "2024-08-06 08:00:00",
    "IMG_0050.JPG": "2024-07-20 16:00:00",
    "IMG_0051.JPG": "2024-07-19 16:00:00",
}
COMPANIONS = {
    "DSC_0200.JPG": ["DSC_0200.ARW", "DSC_0200.ARW.xmp"],
    "IMG_0100.HEIC": ["IMG_0100.MOV", "IMG_0100.AAE"],
}
NOTE = "Documents/insurance.md"
CONFLICT_COPY = "Documents/insurance.sync-conflict-20250301-101500-ABCDEF7.md"
# Where earlier versions of the note lie, with the premium that each names and its age in days.
EARLIER = {
    f"#snapshot/GMT+01-2025.01.01-00.00.01/{NOTE}": (310, 400),
    f"#snapshot/GMT+01-2025.01.02-00.00.01/{NOTE}": (310, 400),
    f"@Recently-Snapshot/GMT+01_2025-02-01_0100/{NOTE}": (320, 300),
    f".zfs/snapshot/weekly-12/{NOTE}": (330, 200),
    f".snapshots/7/snapshot/{NOTE}": (340, 100),
    "Documents/.stversions/insurance~20250401-080000.md": (350, 50),
}
LEFTOVERS = (
    *("#recycle/insurance old.md", "@Recycle/insurance.txt", "$RECYCLE.BIN/S-1-5-21/$R1insurance.md"),
    *(".DS_Store", ".Spotlight-V100/Store-V2/insurance.txt", ".fseventsd/0001", ".TemporaryItems/insurance"),
    *("System Volume Information/IndexerVolumeGuid", ".@upload_cache/insurance.txt", ".streams/insurance"),
    *("Documents/~$insurance letter.docx", "Documents/.~lock.insurance.ods#", "Documents/~WRL0001.tmp"),
    *("Documents/.stfolder/syncthing-folder-1.txt", "Documents/.stignore", "Documents/desktop.ini"),
    *("Documents/.syncthing.insurance.md.tmp", "Documents/._insurance.md", "Documents/Icon\r"),
    *(f"{ALBUM}/Thumbs.db", f"{ALBUM}/.DS_Store", *(f"{ALBUM}/._{name}" for name in TILES)),
)
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmp:Rating="4" exif:GPSLatitude="48,51.502N"><exif:GPSLongitude>2,17.669E</exif:GPSLongitude>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def note(premium, last="Renews in March."):
    return f"# Insurance\n\nThe home insurance costs {premium} a year.\n\n{last}\n"


def fill(root):
    _album(root)
    _papers(root)
    for path, (premium, days) in EARLIER.items():
        then = time.time() // DAY * DAY - days * DAY
        os.utime(write(root, path, note(premium)), (then, then))
    write(
        root, f"#snapshot/GMT+01-2025.01.01-00.00.01/{ALBUM}/IMG_0050.JPG", photos.photo(None), age=400 * DAY
    )
    # These are the newest files, as they are on a real share.
    for path in LEFTOVERS:
        write(root, path, "insurance")
    for path in ("@eaDir/IMG_0050.JPG/SYNOPHOTO_THUMB_M.jpg", ".@__thumb/s100IMG_0050.JPG"):
        write(root, f"{ALBUM}/{path}", photos.photo(TILES["IMG_0050.JPG"], size=(60, 40)))


def _album(root):
    makers = {
        "JPG": lambda taken: photos.photo(taken, placed=True),
        "HEIC": lambda taken: photos.photo(taken, "HEIF", size=(240, 160), placed=True),
        "MOV": lambda taken: photos.iphone_clip(taken, seconds=12),
        "NEF": lambda taken: photos.raw(taken, placed=True),
    }
    files = {name: makers[name.partition(".")[2]](taken) for name, taken in TILES.items()} | {
        "DSC_0200.ARW": photos.raw(TILES["DSC_0200.JPG"], placed=True),
        "DSC_0200.ARW.xmp": SIDECAR,
        "IMG_0100.MOV": photos.iphone_clip(TILES["IMG_0100.HEIC"]),
        "IMG_0100.AAE": '<?xml version="1.0"?><plist version="1.0"><dict/></plist>',
    }
    for number, name in enumerate(sorted(files)):
        write(root, f"{ALBUM}/{name}", files[name], age=2 * DAY + number)


def _papers(root):
    import docx
    from fpdf import FPDF

    policy = FPDF()
    policy.set_creation_date(datetime(2021, 3, 4, 10, tzinfo=UTC))
    policy.set_font("helvetica", size=18)
    policy.add_page()
    policy.cell(text="Policy schedule for the home insurance")
    letter = docx.Document(io.BytesIO(documents.docx("Please cancel the travel insurance.")))
    letter.core_properties.created = datetime(2019, 6, 8, 9, tzinfo=UTC)
    letter.save(buffer := io.BytesIO())
    write(root, "Documents/policy.pdf", bytes(policy.output()), age=5 * DAY)
    write(root, "Documents/letter.docx", buffer.getvalue(), age=4 * DAY)
    mail = (
        "Subject: Your claim\nDate: Tue, 12 Apr 2022 08:15:00 +0200\n\nThe insurance pays for the window.\n"
    )
    write(root, "Documents/claim.eml", mail, age=3 * DAY)
    write(root, NOTE, note(360), age=7200)
    write(root, CONFLICT_COPY, note(360, "Renews in April."), age=3600)
