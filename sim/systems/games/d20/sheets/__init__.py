"""Reading printed stat blocks and published tables of gear."""
