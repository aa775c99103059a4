"""What every agent integration shares: storing turns, prompts and tools. See `conversation`."""
