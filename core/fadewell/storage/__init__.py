"""The ledger and the vector indexes: the only place with SQL or Chroma."""
