"""Duels enumerated into tables, to be solved exactly or sampled quickly."""
