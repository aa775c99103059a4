-- The links now say all that these did.
ALTER TABLE memories DROP COLUMN outdated;
DROP INDEX statements_by_ender;
ALTER TABLE statements DROP COLUMN ended_at;
ALTER TABLE statements DROP COLUMN ended_by;
ALTER TABLE statements DROP COLUMN reason;

DROP INDEX memories_of_named_user;
DROP INDEX memories_in_profile;
CREATE INDEX memories_in_profile ON memories (scope, is_user, topic, at)
    WHERE type = 'profile' AND state != 'superseded';
CREATE INDEX memories_serious ON memories (scope) WHERE is_serious = 1 AND state != 'superseded';

-- Reading each text again finds its doubtful links.
INSERT INTO jobs (scope, task) SELECT seq, 'review' FROM scopes WHERE TRUE ON CONFLICT DO NOTHING;

-- A file in Chroma's folder used to say that it may hold deleted vectors. Now this job does.
INSERT INTO jobs (scope, task) SELECT 0, 'tidy index' FROM store WHERE TRUE ON CONFLICT DO NOTHING;

-- Neo4j has a copy of how each text stands.
INSERT INTO jobs (scope, task) SELECT 0, 'rebuild graph' FROM store WHERE graph IS NOT NULL
    ON CONFLICT DO NOTHING;
