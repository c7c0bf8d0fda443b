"""Cuts STIX Two Math down to the symbols that the book's pages use."""

import hashlib
import html
import logging
import re
import shutil
import string
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FONT = Path(__file__).parent / "fonts" / "STIXTwoMath.woff2"
# Browsers draw roots, accents and spaces with characters that the MathML lacks.
_IMPLIED = " √\u0302\u0303\u0304\u0305" + string.digits


def collect_symbols(pages: Iterable[str]) -> str:
    """Every character that the MathML in these pages puts on the screen."""
    found = set(_IMPLIED)
    for page in pages:
        for maths in re.findall(r"<math\b.*?</math>", page, re.DOTALL):
            found.update(html.unescape(re.sub(r"<[^>]*>", "", maths)))
            found.update(map(_get_italic, re.findall(r"<mi>(.)</mi>", maths)))
    return "".join(sorted(found))


def write_font(characters: str, target: Path, cache: Path) -> None:
    cached = cache / f"{hashlib.sha256(characters.encode()).hexdigest()}.woff2"
    if not cached.exists():
        # The code colours' package turns on every library's chatter.
        logging.getLogger("fontTools").setLevel(logging.WARNING)
        font = TTFont(FONT, recalcTimestamp=False)
        features = ["ssty", "dtls", "flac"]
        subsetter = subset.Subsetter(subset.Options(layout_features=features))
        subsetter.options.hinting = False
        subsetter.populate(text=characters)
        subsetter.subset(font)
        font.save(cached.with_suffix(".part"))
        cached.with_suffix(".part").replace(cached)
    shutil.copyfile(cached, target)


def _get_italic(letter: str) -> str:
    """Browsers draw a one-letter name with its twin from Unicode's maths italics."""
    name = re.sub(r"^(LATIN|GREEK) |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    try:
        return unicodedata.lookup(f"MATHEMATICAL ITALIC {name}")
    except KeyError:
        return "ℎ" if letter == "h" else letter
