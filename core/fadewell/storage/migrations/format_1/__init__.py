"""Format 1: the ledger."""
