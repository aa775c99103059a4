"""Fadewell beside its peers. Run `python -m benchmarks.NAME --help` for a command's options.

The commands are `setup`, `peers`, `quality`, `parts`, `speed`, `scale`, `stress`, `team` and
`tune`.
"""
