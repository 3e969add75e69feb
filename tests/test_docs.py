"""Every example in the README and the manual runs, and every link leads somewhere."""

import doctest
import re
import runpy
import shlex
from importlib import import_module

import matplotlib
import pytest
from helpers import ROOT

from sim import cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if file := re.match(r"# ([\w-]+\.(?:toml|csv|py|txt))\n", text):
            (tmp_path / file[1]).write_text(text[file.end() :], "utf-8")
        elif language == "python":
            exec(compile(text, str(page), "exec"), names)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if line.startswith("sim "):
                    run(line, capsys)


def run(line, capsys):
    words = shlex.split(line, comments=True)[1:]
    redirect = next((word for word in words if word in (">", ">>")), None)
    capsys.readouterr()
    try:
        status = cli.cli(
            words[: words.index(redirect)] if redirect else words, standalone_mode=False
        )
    except SystemExit as stop:
        status = stop.code
    assert (status or 0) == line.endswith("# exits 1"), line
    if redirect:
        with open(words[-1], "a" if redirect == ">>" else "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(capsys.readouterr().out)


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
