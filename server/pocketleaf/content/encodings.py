"""Lists the encodings that a file may be in, under Python's names for them."""

from typing import NamedTuple

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")

# What a person can choose from, each with its usual name and what it is used for.
CHOICES = {
    "cp1252": ("Windows-1252", "Western European"),
    "iso8859-15": ("ISO-8859-15", "Western European"),
    "cp850": ("DOS 850", "Western European"),
    "cp437": ("DOS 437", "Western European"),
    "mac-roman": ("Mac Roman", "Western European"),
    "cp1250": ("Windows-1250", "Central European"),
    "iso8859-2": ("ISO-8859-2", "Central European"),
    "cp852": ("DOS 852", "Central European"),
    "cp1251": ("Windows-1251", "Cyrillic"),
    "koi8-r": ("KOI8-R", "Cyrillic"),
    "koi8-u": ("KOI8-U", "Cyrillic"),
    "iso8859-5": ("ISO-8859-5", "Cyrillic"),
    "cp866": ("DOS 866", "Cyrillic"),
    "gb18030": ("GBK / GB18030", "Simplified Chinese"),
    "big5hkscs": ("Big5", "Traditional Chinese"),
    "cp932": ("Shift JIS", "Japanese"),
    "euc_jis_2004": ("EUC-JP", "Japanese"),
    "cp949": ("EUC-KR", "Korean"),
    "cp1256": ("Windows-1256", "Arabic"),
    "cp1257": ("Windows-1257", "Baltic"),
    "cp1253": ("Windows-1253", "Greek"),
    "iso8859-7": ("ISO-8859-7", "Greek"),
    "cp1255": ("Windows-1255", "Hebrew"),
    "cp874": ("Windows-874", "Thai"),
    "cp1254": ("Windows-1254", "Turkish"),
    "cp857": ("DOS 857", "Turkish"),
    "cp1258": ("Windows-1258", "Vietnamese"),
    "utf-8": ("UTF-8", "Unicode with damaged bytes"),
}

_DOS = ("cp437", "cp850", "cp852", "cp857", "cp866")
# These rare ones would win over Windows-1252 for a text with one £ or ©.
_RARE = (*_DOS, "mac-roman")
# chardet reports these as the larger ones above, but needs them to honour a page that declares one.
_SUBSETS = ("ascii", "iso8859-1", "iso8859-9", "euc_kr")

# The encodings that a guess is made among.
OF_TEXTS = frozenset((*UNICODE, *_SUBSETS, *CHOICES)).difference(_RARE)
# Windows writes a zip's names in its DOS code page.
OF_ZIP_NAMES = frozenset(("utf-8", *_DOS, "cp874", "gb18030", "big5hkscs", "cp932", "cp949"))


class LegacyEncoding(NamedTuple):
    """A LegacyEncoding is how bytes are read that are not valid Unicode."""

    codec: str
    # False while it is only a guess.
    is_chosen: bool = False

    @property
    def name(self) -> str:
        return name_of(self.codec)


def name_of(codec: str) -> str:
    return CHOICES[codec][0] if codec in CHOICES else codec.upper().replace("ISO8", "ISO-8")
