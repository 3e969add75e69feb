"""The many ways of typing one word or sign, brought down to one."""

import re
import unicodedata

_SPELLINGS = str.maketrans({**dict.fromkeys("−–—‒‑‐", "-"), "×": "x", "✕": "x", "＋": "+"})
_JOINERS = str.maketrans(dict.fromkeys("-_‐‑–\u200c\u200d", ""))
# A Russian 1к8, 1д8 or х3 in a file that is otherwise English, and so read in a Western code page.
_WESTERN = {"ê": "к", "ę": "к", "ä": "д", "õ": "х", "ő": "х"}


def plain(text: str) -> str:
    """Lower case, with typographic signs and odd spaces made ordinary."""
    if text.isascii():
        return " ".join(text.lower().split())
    text = " ".join(text.casefold().translate(_SPELLINGS).split())
    text = re.sub(r"(?<![^\W\d])[êęäõő](?=[0-9])", lambda found: _WESTERN[found[0]], text)
    return re.sub("х(?= ?[0-9])|(?<=[0-9])х", "x", text)  # the Cyrillic letter, as a times sign


def fold(name: str) -> str:
    """A name without its case, spaces or hyphens, so that "Half plate" finds "half-plate"."""
    return "".join(unicodedata.normalize("NFC", name).casefold().translate(_JOINERS).split())


def tidy_key(name: object) -> str:
    text = str(name).strip().casefold()
    return text if text.isidentifier() else re.sub(r"[\s-]+", "_", text)


def quoted(text: str) -> str:
    """A user's text, for a message."""
    return f'"{text[:80]}"'


def is_printable(name: str) -> bool:
    """Unlike `str.isprintable`, this allows what emoji are joined with, and the newest of them."""
    bare = re.sub(r"[\xa0\u200c\u200d\U000e0020-\U000e007f]", "", name)
    return all(letter.isprintable() or unicodedata.category(letter) == "Cn" for letter in bare)
