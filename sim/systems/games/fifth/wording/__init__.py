"""From the sentences of a stat block, in 2014 or 2024 wording, to a fighter's keys."""
