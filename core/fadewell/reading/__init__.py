"""A text becomes claims, statements, passages and dates.

`reader` is the interface and `trained` its default. That has `messages` and `tagging` turn the
scores of the `model` into claims, and `statements` ask the `grammar` for the graph's triples.
"""
