-- What the reader finds. See `Findings` in row.py. Reading each text again fills these.
ALTER TABLE memories ADD COLUMN passing TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN told TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN question TEXT;
ALTER TABLE memories ADD COLUMN intent TEXT;
ALTER TABLE memories ADD COLUMN act TEXT;
ALTER TABLE memories ADD COLUMN is_serious BIGINT NOT NULL DEFAULT 0;
ALTER TABLE passages ADD COLUMN tells DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE passages ADD COLUMN has_number BIGINT NOT NULL DEFAULT 0;

-- The reader comes trained, so nothing is fitted to a store.
DROP TABLE classifiers;
