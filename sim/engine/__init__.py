"""Runs a rule with real dice, as a NumPy kernel, or exactly. It knows no game."""
