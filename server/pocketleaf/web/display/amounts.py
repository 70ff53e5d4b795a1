"""Sizes and counts."""

_UNITS = ("KB", "MB", "GB", "TB")


def size(count: int) -> str:
    amount, unit = float(count), "B"
    for larger in _UNITS:
        if amount < 999.5:
            break
        amount, unit = amount / 1000, larger
    return f"{amount:.1f} {unit}" if amount < 9.95 and unit != "B" else f"{amount:.0f} {unit}"


def thousands(count: int) -> str:
    return f"{count:,}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
