-- A digest of the Neo4j database that holds a copy of the graph. While it is set, every process
-- notes what it changes, even one that cannot reach Neo4j itself.
ALTER TABLE store ADD COLUMN graph BIGINT;

-- Memories that Neo4j has yet to be told about, deleted ones included.
CREATE TABLE graph_changes (
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    memory BIGINT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0,           -- rises when the memory changes again
    PRIMARY KEY (scope, memory)
) {clustered};
