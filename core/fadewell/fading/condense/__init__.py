"""Summaries and essences."""
