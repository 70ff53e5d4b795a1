"""Writes an equation on one line, as `x=(a+b)/2`, so that it can be read and found."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from pocketleaf.filetypes.office.package import attribute, name_of

_SIMPLE = re.compile(r"[\w.,∞′]*|\([^()]*\)")


def from_office_math(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(from_office_math, element.findall(f"{{*}}{name}")))

    def option(name: str, default: str) -> str:
        found = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
        return default if found is None else attribute(found, "val")

    def each(name: str) -> list[str]:
        return [from_office_math(child) for child in element.findall(f"{{*}}{name}")]

    match name_of(element):
        case "t":
            return _plain(element.text)
        case "del":
            return ""
        case "f":
            return _fraction(part("num"), part("den"), "¦" if option("type", "") == "noBar" else "/")
        case "sSub" | "sSup" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _scripts("", part("sub"), part("sup")) + " " + part("e")
        case "limLow":
            return _scripts(part("e"), part("lim"), "")
        case "limUpp":
            return _scripts(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_scripts(option('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "d":
            return option("begChr", "(") + option("sepChr", "|").join(each("e")) + option("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return part("e") + option("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + ("\u0305" if option("pos", "") == "top" else "\u0332")
        case "mr":
            return ", ".join(each("e"))
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(each("mr") + each("e") + each("oMath"))
    return "".join(map(from_office_math, element))


def from_mathml(element: Element) -> str:
    first, second, third, *_ = parts = [*map(from_mathml, element), "", "", ""]
    match name_of(element):
        case "annotation" | "annotation-xml":
            return ""
        case "mfrac":
            return _fraction(first, second, "/")
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripts(first, second, third) + " "
        case "msup" | "mover":
            return _scripts(first, "", second)
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return element.get("open", "(") + ", ".join(filter(None, parts)) + element.get("close", ")")
        case "mtr":
            return ", ".join(filter(None, parts))
        case "mtable":
            return "; ".join(filter(None, parts))
    return _plain(element.text).strip() + "".join(parts)


def _plain(text: str | None) -> str:
    """Turn the italic letters that Unicode has for mathematics into ordinary ones."""
    return "".join(unicodedata.normalize("NFKC", each) if each > "\uffff" else each for each in text or "")


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text := text.strip()) else f"({text})"


def _fraction(above: str, below: str, bar: str) -> str:
    # "1/2a" could be read either way.
    below = f"({below})" if re.fullmatch(r"\d+[^\W\d]\w*", below) else _grouped(below)
    return f"{_grouped(above)}{bar}{below}"


def _scripts(base: str, below: str, above: str) -> str:
    return base + (f"_{_grouped(below)}" if below else "") + (f"^{_grouped(above)}" if above else "")


def _root(inner: str, degree: str) -> str:
    return f"{_grouped(inner)}^(1/{degree})" if degree else f"√{_grouped(inner)}"
