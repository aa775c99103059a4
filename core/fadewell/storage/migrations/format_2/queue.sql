-- Work that can wait. A job holds no text: it names a task, and what to do it for.
CREATE TABLE jobs (
    seq {serial},
    scope BIGINT NOT NULL,                        -- 0 for work on the whole store
    task TEXT NOT NULL,
    subject TEXT NOT NULL DEFAULT '',             -- a memory's id, or '' for the whole scope
    asked_at DOUBLE PRECISION NOT NULL DEFAULT 0, -- on the bank's clock, unlike the next two
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0,
    leased_until DOUBLE PRECISION NOT NULL DEFAULT 0, -- other workers leave it alone till then
    revision BIGINT NOT NULL DEFAULT 0,           -- rises when the job is asked for again
    failures BIGINT NOT NULL DEFAULT 0,
    error TEXT,
    UNIQUE (scope, task, subject)
);
CREATE INDEX jobs_by_task ON jobs (task, seq);
CREATE INDEX jobs_by_subject ON jobs (subject);

-- When a write last queued the LLM's summaries.
ALTER TABLE scopes ADD COLUMN abstracted_at DOUBLE PRECISION NOT NULL DEFAULT 0;

-- How many users were erased, in each of 4,096 groups of ids. A user's first write learns from it
-- that an erase has overtaken it, and a group is too large to tell who was erased.
CREATE TABLE erasures (user_group BIGINT PRIMARY KEY, count BIGINT NOT NULL);

-- Have the new reader look at every user's memories.
INSERT INTO jobs (scope, task) SELECT seq, 'review' FROM scopes;
-- Format 1 noted in a file that deleted text might still be on disk.
INSERT INTO jobs (scope, task) SELECT 0, 'scrub' FROM store;
