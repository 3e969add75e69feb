"""Keys and values as a user would write them: tomli_w cannot keep a table on one line."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any


def key_text(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else value_text(name)


def value_text(value: Any, may_wrap: bool = False) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(
            f"{key_text(name)} = {value_text(inner)}" for name, inner in value.items()
        )
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        parts = [value_text(inner) for inner in value]
        if may_wrap and sum(map(len, parts)) > 80:
            return "[\n" + "".join(f"  {part},\n" for part in parts) + "]"
        return f"[{', '.join(parts)}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
