"""Declared keys as rows of text, for `sim list` and the manual's reference."""

from __future__ import annotations

from collections.abc import Iterator

from sim.systems.keys.model import Keys, shown


def key_rows(model: type[Keys]) -> Iterator[dict[str, str]]:
    for key in model._keys():
        if key.about.internal:
            continue
        if key.default is ...:
            default = "required"
        elif key.default is None or key.default == (0, ()):
            default = "none"
        else:
            default = shown(str(key.default) if hasattr(key.default, "_fields") else key.default)
        source = ["assumption"] * key.about.assumption + [key.about.source] * bool(key.about.source)
        each = [f"{shown(choice)}: {what}" for choice, what in key.about.explained if what]
        needs = [f"needs {key.about.needs}"] * bool(key.about.needs)
        yield {
            "key": key.name,
            "default": default,
            "choices": "" if key.choices == (False, True) else ", ".join(map(str, key.choices)),
            "meaning": "; ".join([key.meaning, *each, *needs]),
            "source": "; ".join(source),
        }
