"""What every agent integration shares: tools, turns, the history window and the error policy."""
