-- See `Via` in row.py.
ALTER TABLE memories ADD COLUMN via TEXT;

CREATE INDEX links_that_withhold ON links (scope, at) WHERE effect = 'withholds';

-- What tells that a history is an erased user's. See tables/erased.py.
CREATE TABLE erased_replies (digest BIGINT PRIMARY KEY);
CREATE TABLE erased_exchanges (digest BIGINT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
