"""Every example in the README and the manual runs and prints what the page shows; links hold."""

import doctest
import re
import runpy
import shlex
from importlib import import_module

import matplotlib
import pytest
from helpers import ROOT

from sim import SimError, cli
from sim.rulebook.book import RESULTS, SECTIONS
from sim.rulebook.check import WORDS
from sim.rulebook.sheet import OF_ANY_FIGHTER
from sim.systems.keys.declared import PARTS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names, printed = {}, ""
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if file := re.match(r"# ([\w-]+\.(?:toml|csv|py|txt))\n", text):
            (tmp_path / file[1]).write_text(text[file.end() :], "utf-8")
        elif language == "python":
            exec(compile(text, str(page), "exec"), names)
            printed = capsys.readouterr().out
        elif language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            printed = "".join(run(line, capsys) for line in lines if line.startswith("sim "))
        elif language == "text":
            assert not unprinted(text, printed), printed


def unprinted(shown, printed):
    """The first part of a text block that the block before it did not print; `...` skips."""
    rest = f" {' '.join(printed.split())} "
    for part in re.split(r"(?m)^\s*\.\.\.$", shown):
        _, found, rest = rest.partition(f" {' '.join(part.split())} ".replace("  ", " "))
        if not found:
            return part
        rest = f" {rest}"
    return ""


def test_a_page_that_shows_another_figure_is_noticed():
    printed = "ogre wins  13.5%\ntroll wins 86.5%\n"
    assert not unprinted("ogre wins 13.5%\n...\n86.5%\n", printed)
    assert unprinted("3.5%", printed) and unprinted("troll\n...\nogre", printed)


def run(line, capsys):
    """What a command prints. One that should fail ends with a comment like `# exits 2`."""
    words = shlex.split(line, comments=True)[1:]
    redirect = next((word for word in words if word in (">", ">>")), None)
    capsys.readouterr()
    try:
        status = cli.cli(
            words[: words.index(redirect)] if redirect else words, standalone_mode=False
        )
    except SystemExit as stop:
        status = stop.code
    except SimError as fault:
        print(fault)
        status = cli.BAD_INPUT
    printed, expected = capsys.readouterr().out, re.search(r"# exits (\d)$", line)
    assert (status or 0) == (int(expected[1]) if expected else 0), f"{line}\n{printed}"
    if redirect:
        with open(words[-1], "a" if redirect == ">>" else "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(printed)
    return printed


def test_the_manual_has_every_word_of_the_rulebooks_and_all_of_the_gallery():
    reference = (ROOT / "docs" / "reference" / "rulebooks.md").read_text("utf-8")
    words = {
        *WORDS,
        *OF_ANY_FIGHTER,
        *PARTS,
        *SECTIONS,
        *(line for own in RESULTS.values() for line in own),
    }
    assert not words - set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", reference))))
    how_to = (ROOT / "docs" / "how-to" / "house-rules.md").read_text("utf-8")
    gallery = (ROOT / "scenarios" / "gallery").glob("*.toml")
    assert not [file.stem for file in gallery if f"| `{file.stem}` |" not in how_to]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    targets = re.findall(
        r"\]\((?!https?:)([^)#]*)(?:#[^)]*)?\)", BLOCK.sub("", page.read_text("utf-8"))
    )
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_key_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs" / "reference" / "generate.py"))
    assert generator["PAGE"].read_text("utf-8") == "\n".join(generator["lines"]()) + "\n", (
        "make reference"
    )


@pytest.mark.parametrize(
    "module",
    [
        ".".join(file.relative_to(ROOT).with_suffix("").parts)
        for file in sorted((ROOT / "sim").rglob("*.py"))
        if ">>> " in file.read_text("utf-8")
    ],
)
def test_docstrings(module):
    result = doctest.testmod(import_module(module))
    assert result.attempted and not result.failed


def test_the_readme_quotes_the_study():
    finding = (ROOT / "reports" / "headline.md").read_text("utf-8").strip()
    assert finding in (ROOT / "README.md").read_text("utf-8")
