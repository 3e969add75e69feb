"""Lethality, armor value and differences, from tallies."""
