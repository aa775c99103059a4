"""Training the reader's adapters: `python -m training`. See docs/internals/reader.md."""
