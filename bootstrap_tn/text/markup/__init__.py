"""Markup detection, and the factory for the parser of each markup."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePath

from bootstrap_tn.errors import InputError
from bootstrap_tn.text.document import MarkupParser

TEXT = "text"
MARKDOWN = "markdown"
HTML = "html"
SSML = "ssml"
MARKUPS = (TEXT, MARKDOWN, HTML, SSML)

MAX_XML_DEPTH = 200

# Takes the text, `interpret-as` and format of a <say-as>. Returns candidate readings, or None if unsupported.
type SayAsResolver = Callable[[str, str, str], object | None]

_MARKUP_BY_SUFFIX = {
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".html": HTML,
    ".htm": HTML,
    ".xhtml": HTML,
    ".ssml": SSML,
}
_WHITESPACE_AND_COMMENTS = r"[\s\ufeff]*+(?:<!--(?s:.*?)-->\s*+)*+"
_SSML_START_PATTERN = re.compile(rf"{_WHITESPACE_AND_COMMENTS}<(?:(?:\w+:)?speak[\s/>]|\?xml)")
# Text that ends before, or inside, a comment or the name of its first tag.
_INCOMPLETE_START_PATTERN = re.compile(rf"{_WHITESPACE_AND_COMMENTS}(?:<!--(?s:.*)|<[\w:?!-]{{0,20}})?")


def detect_markup_by_suffix(path: str) -> str | None:
    return _MARKUP_BY_SUFFIX.get(PurePath(path).suffix.lower())


def detect_markup_by_prefix(text: str, is_final: bool = True) -> str | None:
    """Return `SSML` or `TEXT`, or None if `text` is not final and more input is needed to decide."""
    if _SSML_START_PATTERN.match(text):
        return SSML
    if not is_final and _INCOMPLETE_START_PATTERN.fullmatch(text):
        return None
    return TEXT


def create_parser(
    markup: str,
    language_code: str,
    formula_rewrites: Mapping[str, str],
    say_as: SayAsResolver,
    source_name: str,
) -> MarkupParser:
    """Return a new parser for `markup`. Parser modules are imported on demand, to keep start-up fast.

    `formula_rewrites` is for Markdown, and the other parameters are for SSML; see those parsers.
    """
    if markup == TEXT:
        return MarkupParser()
    if markup == MARKDOWN:
        from bootstrap_tn.text.markup.markdown import MarkdownParser

        return MarkdownParser(formula_rewrites)
    if markup == HTML:
        from bootstrap_tn.text.markup.html import HtmlParser

        return HtmlParser()
    if markup == SSML:
        from bootstrap_tn.text.markup.ssml import SsmlParser

        return SsmlParser(say_as, language_code, source_name)
    raise InputError(f"unknown markup {markup!r}; use one of {', '.join(MARKUPS)}")
