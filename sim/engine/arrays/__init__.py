"""The array kernel: many fights of any size at once."""
