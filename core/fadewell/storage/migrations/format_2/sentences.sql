-- What a user says is searched by sentence too, so passages may overlap.
ALTER TABLE passages ADD COLUMN is_sentence BIGINT NOT NULL DEFAULT 0;
-- Whether the speaker tells of themselves in it.
ALTER TABLE passages ADD COLUMN is_personal BIGINT NOT NULL DEFAULT 0;
