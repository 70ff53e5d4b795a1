"""Reads the words in shapes, charts and SmartArt, which Word, PowerPoint and Excel store alike."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from pocketleaf.filetypes.office.equations import from_office_math
from pocketleaf.filetypes.office.package import Package, Relation, attribute, name_of, outermost


def paragraph_text(paragraph: Element) -> str:
    pieces = []
    for each in outermost(paragraph, "t", "br", "oMath", "oMathPara", "fld"):
        if name_of(each) == "fld":
            pieces.append("" if each.get("type") == "slidenum" else paragraph_text(each))
        else:
            pieces.append("\n" if name_of(each) == "br" else from_office_math(each))
    return "".join(pieces)


def lines_of(element: Element) -> list[str]:
    return [text for each in outermost(element, "p") if (text := paragraph_text(each)).strip()]


def graphic_lines(package: Package, relations: Mapping[str, Relation], graphic: Element) -> Iterator[str]:
    """Yield the words of the chart or the SmartArt that an element `chart` or `relIds` stands for."""
    if not (relation := relations.get(attribute(graphic, "id") or attribute(graphic, "dm"))):
        return
    part = package.xml(relation.target)
    if name_of(graphic) == "relIds":
        yield from lines_of(part)
        return
    shapes = [
        line
        for path in package.related(relation.target, "chartUserShapes")
        for line in lines_of(package.xml(path))
    ]
    titles = [
        line for title in outermost(part, "title") for line in lines_of(title) or _values(title).values()
    ]
    labels = [line for label in outermost(part, "dLbl") for line in lines_of(label)]
    yield from dict.fromkeys(
        [*titles, *map(_series, outermost(part, "ser", "series", "data")), *labels, *shapes]
    )


def _series(series: Element) -> str:
    """Return a series as `Sales: North 12, South 7`."""

    def values(*names: str) -> dict[str, str]:
        return next((_values(each) for each in series if name_of(each) in names), {})

    names, numbers = values("cat", "xVal", "strDim"), values("val", "yVal", "numDim")
    points = (f"{names.get(at, '')} {_short(numbers.get(at, ''))}".strip() for at in names | numbers)
    return ": ".join(filter(None, (" ".join(values("tx").values()), ", ".join(points))))


def _values(element: Element) -> dict[str, str]:
    """Return the values that a chart has saved from its table, by their positions."""
    found: dict[str, str] = {}
    for point in outermost(element, "pt", "v"):
        at = point.get("idx", "")
        found[at] = f"{''.join(point.itertext()).strip()} {found.get(at, '')}".strip()
    return found


def _short(number: str) -> str:
    try:
        return f"{float(number):.10g}"
    except ValueError:
        return number
