"""The `fadewell` command."""

from fadewell_cli.app import main

__all__ = ["main"]
