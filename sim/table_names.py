"""The tables of a run, where the command line can list them without loading anything heavy."""

TABLES = (
    "summary", "armor", "differences", "survival", "damage", "members", "actions", "encounters",
)  # fmt: skip
