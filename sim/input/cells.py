"""What the text in a cell stands for."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from typing import Any, Literal

from sim.input.spelling import plain, quoted

Kind = Literal["text", "yes or no", "list", "count", "other"]  # what a key holds
UNSAVED_FORMULA = "#FORMULA!"

_BLANKS = {"", "-", "--", "null", "n/a", "na", "nan", "\\n", "(null)", "<na>"}
_YES = {"true", "yes", "y", "t", "x", "1", "✓", "✔", "on", "prawda", "tak", "истина", "да"}
_NO = {"false", "no", "n", "f", "0", "off", "none", "fałsz", "nie", "ложь", "нет"}
_YES |= {"wahr", "ja", "vrai", "oui", "verdadero"}
_NO |= {"falsch", "nein", "faux", "non", "falso"}
_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sty|lut|kwi|maj|cze|lip|sie|wrz|paź|lis|"
    "gru|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек|mrz|mär|mai|okt|dez)[^\\W\\d]{0,6}\\.?"
)
_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_DATE = re.compile(
    rf"(?:(?:19|20)[0-9]{{2}}[-./]{_DAY}[-./]{_DAY}|{_DAY}([-./]){_DAY}\1(?:19|20)?[0-9]{{2}}"
    rf"|{_DAY}[-./ ] ?{_MONTH}(?:[-./ ][0-9]{{2,4}})?|{_MONTH}[-./ ][0-9]{{1,4}}(?:, [0-9]{{4}})?)"
    r"(?:[ t][0-9:.]{4,15}(?: [ap]m)?)?|[0-9]{1,2}:[0-9]{2}:[0-9]{2}"
)
_NUMBER = re.compile(r"([+-]?) ?([0-9][0-9.,' ’]{0,24}|[.,][0-9]{1,12})")


def is_blank(cell: str) -> bool:
    return plain(cell) in _BLANKS


def spoiled(cell: str) -> str | None:
    """What a spreadsheet has done to this cell, if it has ruined it."""
    if _DATE.fullmatch(cell.casefold()):
        return (
            f"{quoted(cell)} is a date: a spreadsheet makes dates of cells like 1/2 or 3-18. "
            "Format the column as Text, and type it again."
        )
    if cell == UNSAVED_FORMULA:
        return (
            "is a formula with no saved result. Open the workbook in a spreadsheet, recalculate it "
            "and save it."
        )
    if re.fullmatch(r"#[\w/ ]+[!?]|Err:[0-9]+|###+|#N/A", cell):
        return (
            f"{quoted(cell)} is a spreadsheet's error. Mend the formula; or, if the cell starts "
            "with + and is no formula, format the column as Text and type it again."
        )
    return None


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark that a sheet puts before decimals, or "" if its numbers do not show which."""
    fraction = re.compile(r"[+-]?(?:[0-9]+([.,])(?:[0-9]{1,2}|[0-9]{4,})|0([.,])[0-9]{3})")
    marks = {found[1] or found[2] for cell in cells if (found := fraction.fullmatch(cell))}
    if not marks and separator in (",", ""):
        return "."
    return marks.pop() if len(marks) == 1 else ""


def read_number(cell: str, decimal: str, is_count: bool = False) -> int | float | None:
    """The number that a cell holds, or None if it holds something else."""
    text = plain(cell)
    if re.fullmatch(r"[+-]?[0-9]([.,][0-9]{1,15})?e[+-]?[0-9]{1,2}", text):
        return _whole(float(text.replace(",", ".")))
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, digits = found.groups()
    if grouped := re.fullmatch(
        r"([1-9][0-9]{0,2}([.,' ’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?", digits
    ):
        whole, mark, fraction = grouped.groups()
        either = mark in ".," and digits.count(mark) == 1 and not fraction
        # "1.200" hit points can only be thousands, but "1.000" may be one.
        unclear = decimal in (mark, "") if digits.endswith("000") else not (decimal or is_count)
        if either and unclear:
            raise ValueError(
                f"{quoted(cell)} may be thousands or a fraction. Write it as "
                f"{whole.replace(mark, '')} or as {float(whole.replace(mark, '.')):g}."
            )
        if not (either and mark == decimal):
            digits = f"{whole.replace(mark, '')}.{fraction or 0}"
    if not re.fullmatch(r"[0-9]*[.,]?[0-9]*", digits):
        return None
    return _whole(float(sign + digits.replace(",", ".")))


def _whole(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def typed(cell: str, kind: Kind | None, decimal: str) -> Any:
    """A cell as a scenario would write it; a key inside a key has no kind. Raises ValueError."""
    word = plain(cell)
    if kind == "text":
        return cell
    if kind == "yes or no":
        if word not in _YES | _NO and read_number(cell, decimal) not in (0, 1):
            raise ValueError(f"{quoted(cell)} is neither yes nor no. Write one of those.")
        return word in _YES or read_number(cell, decimal) == 1
    if cell.startswith(("{", "[")):
        try:
            return tomllib.loads("value = " + re.sub("[“”„]", '"', cell))["value"]
        except (ValueError, RecursionError):
            raise ValueError(
                f'cannot read {quoted(cell)}. Write it as in a scenario, like {{ damage = "1d6" }}.'
            ) from None
    if kind == "list":
        return [part for part in re.split(r" ?[,;] ?| \+ ", cell) if part]
    if kind is None and word in ("true", "false"):
        return word == "true"
    number = read_number(cell, decimal, is_count=kind == "count")
    return cell if number is None else number
