"""Neo4j, through its official driver. The only place with Cypher."""
