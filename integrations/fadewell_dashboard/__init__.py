"""Fadewell integration."""
