"""From Python 3.12, `sum` rounds floats differently. A seed's fights must not depend on that."""

import subprocess
import sys

RUN = """
import builtins, functools, math, operator, sys

def added(values, start=0):
    values = [start, *values]
    if sys.argv[1] == "exactly" and {float} <= set(map(type, values)) <= {int, float}:
        return math.fsum(values)
    return functools.reduce(operator.add, values)

builtins.sum = added
import sim

matchups = [{"a": "4 fighter 3", "b": ["2 ogre", "troll, 3 goblin"]}]
print(sim.run({"matchups": matchups}, duels=2000, jobs=1).summary.rounds_mean.round(9).tolist())
"""


def test_a_seed_gives_the_same_group_fights_however_floats_are_added():
    one, other = (
        subprocess.run([sys.executable, "-c", RUN, way], capture_output=True, check=True).stdout
        for way in ("exactly", "in order")
    )
    assert one == other != b""
