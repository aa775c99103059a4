"""The commands, whose docstrings are their help.

They import the core inside their bodies, so that `--help` does not wait for it.
"""
