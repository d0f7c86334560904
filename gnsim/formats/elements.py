"""XML as a tree of elements that know their positions. ElementTree's do not."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from gnsim.errors import DataError
from gnsim.formats.draft import Reference
from gnsim.formats.limits import DEEPEST

WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")


@dataclass(slots=True)
class Element:
    """An XML element. Its tag has no prefix: GN IDE too goes by local names."""

    tag: str
    attributes: dict[str, str]
    where: str
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """All the text that is directly inside it."""
        return "".join(self.pieces)

    def error(self, message: str) -> DataError:
        """Return an error at this element."""
        return DataError(f"{self.where}: {message}")

    def find(self, tag: str, *deeper: str) -> list["Element"]:
        """Return the elements at the end of a path of tags."""
        found = [child for child in self.children if child.tag == tag]
        return [element for child in found for element in child.find(*deeper)] if deeper else found

    def reference(self, attribute: str, default: str | None = None) -> Reference:
        """Return an attribute, without the space around it. With no default it is required."""
        value = self.attributes.get(attribute, "").strip() or default
        if value is None:
            raise self.error(f"<{self.tag}> needs the attribute {attribute!r}.")
        return Reference(value, self.where)

    def choice(self, attribute: str, choices: tuple[str, ...], default: str | None = None) -> str:
        """Return an attribute that must be one of `choices`, in any letter case."""
        value = self.reference(attribute, default).text
        if value.lower() not in choices:
            raise self.error(f"{attribute} must be one of {', '.join(choices)}, not {value[:40]!r}.")
        return value.lower()

    def flag(self, attribute: str) -> bool:
        """Return a boolean attribute, by default false."""
        return self.choice(attribute, ("true", "false", "1", "0"), "false") in ("true", "1")

    def integer(self, attribute: str, default: int, least: int) -> int:
        """Return an attribute that must be a whole number from `least` up."""
        text = self.attributes.get(attribute)
        return default if text is None else self.as_integer(attribute, text.strip(), least)

    def as_integer(self, what: str, text: str, least: int) -> int:
        """Return a piece of this element as a whole number from `least` up."""
        if not WHOLE_NUMBER.fullmatch(text) or int(text) < least:
            raise self.error(
                f"{what} must be a whole number from {least} up, of at most 18 digits, not {text[:40]!r}."
            )
        return int(text)


def parse_xml(data: bytes) -> Element:
    """Return the root element. A DOCTYPE is refused, so no entity is ever declared, expanded or fetched."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    path = [Element("", {}, "")]

    def where() -> str:
        return f"line {parser.CurrentLineNumber}, column {parser.CurrentColumnNumber + 1}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag.rpartition(":")[2], attributes, where())
        if len(path) > DEEPEST:
            raise element.error(f"Elements are nested past the limit of {DEEPEST} levels.")
        path[-1].children.append(element)
        path.append(element)

    def refuse_doctype(*_: object) -> None:
        raise DataError(f"{where()}: A DOCTYPE is refused, as it can declare entities. XGN needs none.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = lambda text: path[-1].pieces.append(text)
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        if problem == expat.errors.XML_ERROR_INVALID_TOKEN:
            problem = "a character that is out of place, or not in the declared encoding (by default UTF-8)"
        raise DataError(f"{where()}: The XML is malformed: {problem}.") from None
    except (LookupError, ValueError) as error:
        raise DataError(
            f"{where()}: The encoding cannot be read ({error}). Save the file as UTF-8."
        ) from None
    return path[0].children[0]
