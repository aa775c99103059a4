-- Above 0 once Neo4j has been told only what the memory has lost. See upkeep/graph_pages.py.
ALTER TABLE graph_changes ADD COLUMN refusals BIGINT NOT NULL DEFAULT 0;
