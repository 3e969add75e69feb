"""Text, TOML and sheets as plain values, each with its place for errors. It knows no game."""
