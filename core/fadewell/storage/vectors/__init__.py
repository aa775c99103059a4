"""Vector indexes. Each is a copy of what the ledger holds, and can be rebuilt from it."""
