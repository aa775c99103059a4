"""The ledger, the vector indexes and Neo4j: the only place with SQL, Cypher or Chroma."""
