"""The best tactics in the terminal."""

from __future__ import annotations

import pandas as pd

from sim.balance import answers
from sim.cli.balance_text import print_method
from sim.cli.output import say
from sim.stats.display import label


def print_tactics(found: pd.DataFrame) -> None:
    say(" ".join(answers.of_tactics(found)))
    labels = list(found.columns[: list(found).index("side")])
    for own, rows in found.groupby(labels, sort=False):
        print()
        say(
            ", ".join(f"{name} = {label(one)}" for name, one in zip(labels, own, strict=True)), "  "
        )
        for row in rows.to_dict("records"):
            gain = answers.gain_text(row) if row["gain"] else "nothing better than what is written"
            say(f"  {row['fighter']} ({row['side'].upper()}): {gain}", "    ")
            print(f"    {answers.to_paste(row)}")
            for word in ("always", "never"):
                if row[word]:
                    say(f"    # {word} worth taking: {', '.join(row[word])}", "    # ")
    print()
    say(
        "Paste priorities under [fighters.NAME] or a variant's fighters, and targeting under "
        "[groups.NAME]. Each gain is on top of that side's above it, against the other as written."
    )
    print_method(found, False)
