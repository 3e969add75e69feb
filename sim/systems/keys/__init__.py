"""The keys that a scenario may set: declared once, then checked, listed and swept."""
