"""Fadewell over HTTP."""
