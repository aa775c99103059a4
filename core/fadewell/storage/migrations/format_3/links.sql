-- What a later memory, or a person, does to a span of an earlier text. See tables/links.py.
CREATE TABLE links (
    seq {serial},
    scope BIGINT NOT NULL,
    effect TEXT NOT NULL,
    made_by TEXT NOT NULL,
    reason TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    source TEXT,
    claim TEXT,
    weight DOUBLE PRECISION NOT NULL,
    target BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL
);
CREATE UNIQUE INDEX links_by_target
    ON links (target, start, stop, effect, coalesce(claim, source, ''));
CREATE INDEX links_by_source ON links (source) WHERE source IS NOT NULL;
CREATE INDEX links_by_claim ON links (claim) WHERE claim IS NOT NULL;

-- JSON: how the text stands, worked out from its links. See `Standing` in row.py.
ALTER TABLE memories ADD COLUMN ended TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN newer TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN withheld TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN outcome TEXT;
-- JSON: where in its source the words of an entry or an extracted fact stand.
ALTER TABLE memories ADD COLUMN source_span TEXT;
ALTER TABLE memories ADD COLUMN edited BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN is_user BIGINT NOT NULL DEFAULT 0;

ALTER TABLE statements ADD COLUMN start BIGINT NOT NULL DEFAULT 0;
ALTER TABLE statements ADD COLUMN stop BIGINT NOT NULL DEFAULT 0;
