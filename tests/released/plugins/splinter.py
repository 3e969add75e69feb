"""Shields shall be splintered: give up your shield to cancel one heavy blow."""

from sim.rules import Blow, Roll, house_rule


@house_rule("a shield is splintered to cancel the first blow of at least this damage", default=0)
def splinter_at(roll: Roll, blow: Blow, least: int) -> Blow:
    if blow.target.shield and blow.damage >= least:
        roll.say("  the shield splinters, and the blow does nothing")
        return blow.cancelled().changing_target(shield=None)
    return blow
