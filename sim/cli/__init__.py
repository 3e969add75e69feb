"""The command line. Heavy libraries are imported inside the commands, so that help is quick."""

from __future__ import annotations

import codecs
import errno
import gc
import io
import os
import sys
import warnings
from typing import Any

import click

from sim import progress
from sim.cli import balance, duel, fight, files, listing, odds, rate, report, rules, run, serve
from sim.errors import SimError, SimWarning
from sim.interrupts import stoppable
from sim.version import __version__

BAD_INPUT = 2
_PLAIN = {"±": "+-", "≥": ">=", "∞": "inf", "…": "...", "─": "-", "×": "x"}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as fault:  # or click would exit with 1
            return _output_failed(fault)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Of an option that is given twice, click would keep the last without a word."""
        name, command, words = super().resolve_command(ctx, args)
        if command:
            own = click.Context(command, ctx, name, **command.context_settings)
            *_, given = command.make_parser(own).parse_args(list(words))
            for option in given:
                repeats = not isinstance(option, click.Option) or option.multiple or option.is_flag
                if given.count(option) > 1 and not repeats:
                    raise click.UsageError(f"{option.opts[0]} is given twice. Keep one.", own)
        return name, command, words


def _output_failed(fault: OSError) -> int:
    """The reader has enough, as with `| head`, or the disk is full. Other faults are raised."""
    on_windows = sys.platform == "win32" and fault.errno == errno.EINVAL and not fault.filename
    reader_left = isinstance(fault, BrokenPipeError) or on_windows
    if not reader_left and fault.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
        raise fault
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())  # Python flushes once more
    if reader_left:
        return 0
    try:
        what = fault.filename or "the output"
        click.echo(f"{what} is incomplete ({fault.strerror}). Make room, and run again.", err=True)
    except OSError:
        os.dup2(nowhere, sys.stderr.fileno())
    return BAD_INPUT


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="sim")
def cli() -> None:
    """How deadly is a house rule, and what is armor still worth?

    \b
    Start with one of:
      sim serve
      sim duel ogre troll
      sim fight "fighter 3, cleric 3, rogue 3, wizard 3" "2 ogre"
      sim run armor-as-protection
      sim new my-rule.toml
    """


for _command in (
    run.run,
    serve.serve,
    duel.duel,
    fight.fight,
    rate.rate,
    listing.list_,
    rules.rules,
    *report.COMMANDS,
    *balance.COMMANDS,
    *files.COMMANDS,
    odds.odds,
):
    cli.add_command(_command)


@stoppable()
def main() -> None:
    # Our matrices are small: threads only slow them, and would make sums depend on the core count.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them is slow
    gc.set_threshold(50_000, 100)  # a sweep makes many small objects, and hardly any garbage
    codecs.register_error("sim", _spell_out)
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO())  # closed, as by `>&-`
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="sim")
    warnings.showwarning = _show_warning
    progress.speak_up()
    try:
        status = cli(prog_name="sim", standalone_mode=False)
        sys.stdout.flush()
    except SimError as fault:
        click.echo(fault, err=True)
        status = BAD_INPUT
    except click.ClickException as fault:
        fault.show()
        status = BAD_INPUT
    except click.Abort:
        raise KeyboardInterrupt from None
    except OSError as fault:
        status = _output_failed(fault)
    gc.freeze()  # or Python would walk every object once more on the way out
    sys.exit(status)


def _spell_out(fault: UnicodeError) -> tuple[str, int]:
    """What to print where the console has no such character."""
    assert isinstance(fault, UnicodeEncodeError)
    return "".join(_PLAIN.get(c, "?") for c in fault.object[fault.start : fault.end]), fault.end


def _show_warning(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
    ours = issubclass(category, SimWarning)
    click.echo(f"warning: {message}" if ours else f"{category.__name__}: {message}", err=True)
