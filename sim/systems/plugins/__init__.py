"""House rules and systems that users write in Python."""
