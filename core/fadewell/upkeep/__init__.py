"""Pruning, folding and backfilling."""
