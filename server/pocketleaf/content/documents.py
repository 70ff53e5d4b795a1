"""The types of file that both previews and search read through a decoder."""

ARCHIVE_SUFFIXES = frozenset({".zip", ".cbz", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz"})
AUDIO_SUFFIXES = frozenset(
    {".mp3", ".m4a", ".m4b", ".aac", ".flac", ".ogg", ".oga", ".opus", ".wav", ".aiff", ".wma"}
)
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".webm", ".mkv", ".ogv", ".avi", ".mpg", ".3gp", ".wmv"})
DATABASE_SUFFIXES = frozenset({".sqlite", ".sqlite3", ".db", ".db3"})
SPREADSHEET_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
OFFICE_DECODERS = {".docx": "word", ".pptx": "outline", ".odt": "outline", ".odp": "outline"}

SQLITE_SIGNATURE = b"SQLite format 3\0"


def without_hyphen_marks(text: str) -> str:
    """PDFium marks where a word was split at the end of a line."""
    return text.replace("\ufffe", "").replace("\x02", "")


def clock(seconds: float) -> str:
    """A length of time as a player shows it: 2:41, or 1:02:41."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
