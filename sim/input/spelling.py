"""The many ways of typing one word or sign, brought down to one."""

import re
import unicodedata

_SPELLINGS = str.maketrans({**dict.fromkeys("−–—‒‑‐", "-"), "×": "x", "✕": "x", "＋": "+"})
_JOINERS = str.maketrans(dict.fromkeys("-_‐‑–", ""))


def plain(text: str) -> str:
    """Lower case, with typographic signs and odd spaces made ordinary."""
    text = " ".join(text.casefold().translate(_SPELLINGS).split())
    return re.sub("х(?= ?[0-9])|(?<=[0-9])х", "x", text)  # the Cyrillic letter, as a times sign


def fold(name: str) -> str:
    """A name without its case, spaces or hyphens, so that "Half plate" finds "half-plate"."""
    return "".join(unicodedata.normalize("NFC", name).casefold().translate(_JOINERS).split())


def tidy_key(name: object) -> str:
    return re.sub(r"[\s-]+", "_", str(name).strip().casefold())


def quoted(text: str) -> str:
    """A user's text, for a message."""
    return f'"{text[:80]}"'
