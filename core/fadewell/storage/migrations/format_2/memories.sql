ALTER TABLE memories RENAME COLUMN slot TO turn_number;
ALTER TABLE memories RENAME COLUMN voice TO speaker_id;
ALTER TABLE memories RENAME COLUMN origin TO derived_from;
ALTER TABLE speakers RENAME COLUMN voice TO speaker_id;
ALTER TABLE passages RENAME COLUMN news TO new_terms;

-- Format 1 told the type by which columns were null. Most rows are turns, and are not rewritten.
ALTER TABLE memories ADD COLUMN type TEXT NOT NULL DEFAULT 'turn';
UPDATE memories SET type = CASE
    WHEN derived_from IS NOT NULL THEN 'profile'
    WHEN source_id IS NOT NULL THEN 'document'
    ELSE 'fact'
END WHERE thread IS NULL;

-- Which version of the reader read the text. All that format 1 stored counts as version 1.
ALTER TABLE memories ADD COLUMN reader_version BIGINT NOT NULL DEFAULT 1;
CREATE INDEX memories_by_reader ON memories (scope, reader_version);

DROP INDEX memories_by_use;
CREATE INDEX memories_by_use
    ON memories (scope, state, reinforced_at, kind, priority, pinned, fades, stability, type);
DROP INDEX memories_in_profile;
CREATE INDEX memories_in_profile ON memories (scope, at) WHERE type = 'profile' AND state = 'active';
