"""Fitting memories to a token budget, and rendering them."""
