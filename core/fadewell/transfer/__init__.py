"""Memories as files: exports, and the chat logs and notes that people already have."""
