-- The LLM's calls to extract a user's facts on one day, which is counted from 1970.
ALTER TABLE scopes ADD COLUMN extract_day BIGINT NOT NULL DEFAULT 0;
ALTER TABLE scopes ADD COLUMN extract_calls BIGINT NOT NULL DEFAULT 0;
