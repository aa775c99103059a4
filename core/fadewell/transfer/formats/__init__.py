"""Readers that turn other people's files into notes and conversations. They store nothing."""
