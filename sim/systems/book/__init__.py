"""A rulebook as a system: its keys, its fighters and the fight of each cell."""
