"""Remembering a code base: its files, classes, functions and documentation."""

from fadewell.codebase.indexing import IndexReport
from fadewell.codebase.project import project_namespace

__all__ = ["IndexReport", "project_namespace"]
