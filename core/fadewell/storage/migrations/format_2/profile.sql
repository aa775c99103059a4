CREATE TABLE classifiers (
    name TEXT PRIMARY KEY,
    signature BIGINT NOT NULL,                    -- a digest of the embedder and the examples
    fit {blob} NOT NULL
);

ALTER TABLE memories ADD COLUMN expires_at DOUBLE PRECISION;
-- JSON: the spans of the text that are not the speaker's own words.
ALTER TABLE memories ADD COLUMN borrowed TEXT NOT NULL DEFAULT '[]';
-- What a profile entry is about, and whether it tells of a change.
ALTER TABLE memories ADD COLUMN topic TEXT;
ALTER TABLE memories ADD COLUMN tells_change BIGINT NOT NULL DEFAULT 0;

DROP INDEX memories_in_profile;
CREATE INDEX memories_in_profile ON memories (scope, speaker_id, at)
    WHERE type = 'profile' AND state != 'superseded';
CREATE INDEX memories_of_named_user ON memories (scope)
    WHERE type = 'profile' AND state != 'superseded' AND speaker_id != 0 AND role = 'user';
