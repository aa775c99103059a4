"""A live copy of the graph in Neo4j, fed from the queue. The ledger stays the truth."""
