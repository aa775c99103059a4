"""The ledger's home for teams: PostgreSQL with pgvector, shared by any number of machines."""
