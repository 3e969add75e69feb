"""A user's file as text, however their editor saved it."""

from __future__ import annotations

import codecs
import re
import unicodedata
import warnings
from collections.abc import Callable
from pathlib import Path

from sim import limits
from sim.errors import Problem, SimError, SimWarning

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = ("cp1252", "cp1250", "cp1251")
_PUNCTUATION = "–—‘’“”„«»…×°½¼¾№§©®™•·\xa0"
_CYRILLIC = "[а-яА-ЯёЁіїєІЇЄ]"


def read_bytes(path: Path, name: str = "") -> bytes:
    """`name` is what messages call the file."""

    def refuse(why: str) -> SimError:
        return SimError(Problem(why, file=name or str(path)))

    try:
        if path.is_dir():
            raise refuse("is a folder. Name a file in it.")
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise refuse("no such file. Check the name and the folder.") from None
    except (OSError, ValueError) as fault:
        raise refuse(f"cannot be read: {getattr(fault, 'strerror', fault)}.") from None
    if len(content) > limits.FILE_BYTES:
        raise refuse(f"is larger than the limit of {limits.FILE_BYTES // 10**6} MB. Split it.")
    return content


def read_text(path: Path) -> str:
    """The file's text, with plain line ends."""
    return decoded(
        read_bytes(path),
        str(path),
        lambda message: warnings.warn(f"{path}: {message}", SimWarning, stacklevel=2),
    )


def decoded(content: bytes, file: str, warn: Callable[[str], None]) -> str:
    text, page = _decode(content)
    if text is None:
        raise SimError(
            Problem(
                "is not UTF-8: it looks like a legacy code page, such as Windows-1250 or 1252, and "
                'which one is not certain. Save it again with the encoding UTF-8 ("CSV UTF-8").',
                file=file,
                line=content.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1,
            )
        )
    if "\0" in text:
        raise SimError(Problem("is not a text file. Save it as UTF-8 text.", file=file))
    if page:
        word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
        warn(
            f"is not UTF-8, and is read in the code page Windows-{page[2:]}, as in "
            f'"{word and word[0]}". If that looks wrong, save it again as UTF-8.'
        )
    text = re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    return unicodedata.normalize("NFC", text)


def _decode(content: bytes) -> tuple[str | None, str]:
    """The text, if it is certain, and its code page if it has a legacy one."""
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and content.count(0) * 8 > len(content):
        encoding = "utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be"
    try:
        return content.decode(encoding), ""
    except UnicodeDecodeError:
        if b"\0" in content:
            return "\0", ""
    if re.search(rb"[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xef\xbb\xbf", content) and (
        len(content.decode("utf-8", "ignore").encode("ascii", "ignore"))
        + content.decode("utf-8", "replace").count("\ufffd") * 2
        < len(content.decode("utf-8", "replace"))
    ):
        return None, ""  # mostly UTF-8, with something else pasted in
    readings = {content.decode(page, "replace"): page for page in reversed(_CODE_PAGES)}
    believable = [(text, page) for text, page in readings.items() if _believable(text)]
    return believable[0] if len(believable) == 1 else (None, "")


def _believable(text: str) -> bool:
    """Whether every word with a letter past ASCII is one that somebody could have typed."""
    for word in set(re.findall(r"[A-Za-z\x80-\U0010ffff]+", text)):
        # The letters of DOS and Mac code pages come out as signs in the middle of words.
        if re.search(r"[^\W\d][‘“”„«»…°½¼¾№§©®™•·]+[^\W\d]", word):
            return False
        for part in re.split(f"[{_PUNCTUATION}]", word):
            if part.isascii():
                continue
            cased = part.islower() or part.istitle() or part.isupper()
            cyrillic = len(re.findall(_CYRILLIC, part))
            foreign = sum(not letter.isascii() for letter in part)
            latin = not cyrillic and (foreign < len(part) or len(part) == 1)
            if not (
                part.isalpha() and cased and (latin or (cyrillic == len(part) and part != "Ч"))
            ):
                return False
    # KOI8-R read as Windows-1251 comes out in capitals.
    return len(re.findall("[А-Я]", text)) <= len(re.findall("[а-я]", text))
