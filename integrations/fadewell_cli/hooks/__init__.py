"""Claude Code's hooks: its events in, and memory out."""
