-- See `Via` in row.py.
ALTER TABLE memories ADD COLUMN via TEXT;

CREATE INDEX links_that_withhold ON links (scope, at) WHERE effect = 'withholds';

-- The exchanges that were under way when their user was erased. See tables/prompts.py.
CREATE TABLE erased_exchanges (digest BIGINT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
