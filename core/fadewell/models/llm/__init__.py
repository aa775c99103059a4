"""Calling a chat model: one that litellm knows by name, or the application's own."""
