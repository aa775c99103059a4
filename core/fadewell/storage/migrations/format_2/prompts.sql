-- What an agent's prompts held, so that any process can send the same bytes again.
-- A thread has one conversation for each history that was seen in it: a fork starts another.
CREATE TABLE conversations (
    seq {serial},
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    thread BIGINT NOT NULL,                       -- a digest of its name
    recency BIGINT NOT NULL,                      -- highest for the thread's last used one
    used_at DOUBLE PRECISION NOT NULL,
    abandoned BIGINT,                             -- the position from which an edit replaced it
    layout TEXT NOT NULL                          -- JSON, with no text. See agents/layout.py
);
CREATE INDEX conversations_by_thread ON conversations (scope, thread, recency);
CREATE INDEX conversations_by_use ON conversations (scope, used_at);

-- A user's message with all that answered it.
CREATE TABLE exchanges (
    conversation BIGINT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position BIGINT NOT NULL,                     -- of the user's message in the history
    mark BIGINT NOT NULL,                         -- a digest by which it is known again
    asked BIGINT,                                 -- a digest of the query, once a prompt was made
    reply BIGINT,                                 -- a digest of its last message, once it is over
    given TEXT,                                   -- JSON: the ids and scores of the block's items
    block TEXT,                                   -- '' when a memory in it has been deleted
    PRIMARY KEY (conversation, position)
);
CREATE INDEX exchanges_by_mark ON exchanges (mark);
CREATE INDEX exchanges_with_blocks ON exchanges (conversation, position) WHERE block IS NOT NULL;

-- The memories that an exchange holds.
CREATE TABLE shown (
    conversation BIGINT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position BIGINT NOT NULL,
    how TEXT NOT NULL,                            -- see `How` in tables/prompts.py
    id TEXT NOT NULL,
    memory BIGINT REFERENCES memories ON DELETE SET NULL,
    whole BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (conversation, position, how, id)
) {clustered};
CREATE INDEX shown_by_memory ON shown (memory, how);
