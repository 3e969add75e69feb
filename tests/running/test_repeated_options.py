"""No option that is given twice is dropped without a word."""

import click
import pytest
from click.testing import CliRunner

from sim import SimError
from sim.cli import cli
from sim.stats.selection import typed

SINGLE = [
    (name, option)
    for name, command in cli.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
]


def test_every_option_that_takes_one_value_refuses_a_second():
    assert len(SINGLE) > 50
    for name, option in SINGLE:
        first, last = option.opts[0], option.opts[-1]
        done = CliRunner().invoke(
            cli, [name, first, *"1" * option.nargs, last, *"2" * option.nargs]
        )
        assert done.exit_code == 2 and f"{first} is given twice" in done.stderr


@pytest.mark.parametrize(
    "flags", ["--a.hp 3 --A.hp=4", "--spillover --no-spillover", "--min-damage 1 --min_damage 2"]
)
def test_so_does_a_key_that_is_typed_as_a_flag(flags):
    with pytest.raises(SimError, match="is given twice"):
        CliRunner().invoke(cli, ["duel", "ogre", "troll", *flags.split()], catch_exceptions=False)


def test_a_column_that_where_names_twice_may_be_either():
    assert typed(["b=orc,a=elf", "b=ogre"]) == {"b": ("orc", "ogre"), "a": "elf"}
