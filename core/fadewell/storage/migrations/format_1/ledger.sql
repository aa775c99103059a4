-- Times are seconds since 1970. A `seq` is internal and never reused; an `id` is public.
-- Names in braces differ between SQLite and PostgreSQL.
{prepare};

CREATE TABLE store (
    name TEXT NOT NULL,
    embedder TEXT,                                -- the model that wrote the vectors
    width BIGINT NOT NULL DEFAULT 0,
    baseline DOUBLE PRECISION NOT NULL DEFAULT 0, -- its cosine between unrelated texts
    generation BIGINT NOT NULL DEFAULT 0,         -- rises whenever all vectors are replaced
    reembedded BIGINT                             -- the cursor of an unfinished reindex
);

CREATE TABLE scopes (
    seq {serial},
    user_id TEXT NOT NULL,
    namespace TEXT NOT NULL,
    passages BIGINT NOT NULL DEFAULT 0,
    terms BIGINT NOT NULL DEFAULT 0,
    head BIGINT NOT NULL DEFAULT 0,               -- the newest passage
    removals BIGINT NOT NULL DEFAULT 0,           -- how many passages were ever removed
    indexed BIGINT NOT NULL DEFAULT 0,            -- the newest passage in Chroma
    backlog BIGINT NOT NULL DEFAULT 0,            -- changes that Chroma has not seen
    active_day BIGINT,
    pruned_at DOUBLE PRECISION NOT NULL,
    prune_cursor BIGINT NOT NULL DEFAULT 0,
    consolidate_cursor BIGINT NOT NULL DEFAULT 0,
    llm_calls BIGINT NOT NULL DEFAULT 0,
    llm_tokens BIGINT NOT NULL DEFAULT 0,
    UNIQUE (user_id, namespace)
);

CREATE TABLE active_days (
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    day BIGINT NOT NULL,
    PRIMARY KEY (scope, day)
) {clustered};

CREATE TABLE memories (
    seq {serial},
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    slot BIGINT,                                  -- a turn's thread and position, as one number
    voice BIGINT NOT NULL,                        -- a digest of who said it, or 0 for the user
    origin TEXT,                                  -- the turn that a profile entry came from
    kind TEXT NOT NULL,
    priority BIGINT NOT NULL,
    pinned BIGINT NOT NULL,
    fades BIGINT NOT NULL,
    stability DOUBLE PRECISION NOT NULL,
    reinforced_at DOUBLE PRECISION NOT NULL,
    ghosted_at DOUBLE PRECISION,
    at DOUBLE PRECISION NOT NULL,
    utc_offset BIGINT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    valid_from DOUBLE PRECISION NOT NULL,
    valid_to DOUBLE PRECISION,
    successor TEXT,
    reason TEXT,
    fingerprint BIGINT,                           -- a digest of a note's key, else of its wording
    speaker TEXT,
    role TEXT,
    thread TEXT,
    source_id TEXT,
    tags TEXT NOT NULL,                           -- JSON, like the next four
    dates TEXT NOT NULL,
    outdated TEXT NOT NULL,
    recalls TEXT NOT NULL,
    metadata TEXT NOT NULL,
    condenser TEXT,                               -- what wrote the summary and the essence
    summary TEXT,                                 -- NULL where it would equal the text
    essence TEXT,
    text TEXT NOT NULL,
    UNIQUE (scope, id)
);
CREATE INDEX memories_in_order ON memories (scope, seq);
CREATE INDEX memories_by_time ON memories (scope, at);
CREATE INDEX memories_by_use
    ON memories (scope, state, reinforced_at, kind, priority, pinned, fades, stability, origin);
CREATE INDEX memories_lasting ON memories (scope, priority, reinforced_at)
    WHERE state = 'active' AND (fades = 0 OR priority > 5);
CREATE INDEX memories_pinned ON memories (scope, seq) WHERE pinned = 1 AND state = 'active';
CREATE INDEX memories_in_profile ON memories (scope, at)
    WHERE origin IS NOT NULL AND state = 'active';
CREATE INDEX memories_by_slot ON memories (slot) WHERE slot IS NOT NULL;
CREATE INDEX memories_by_origin ON memories (origin) WHERE origin IS NOT NULL;
CREATE INDEX memories_by_successor ON memories (successor) WHERE successor IS NOT NULL;
CREATE INDEX memories_by_fingerprint ON memories (scope, fingerprint) WHERE fingerprint IS NOT NULL;

-- The searchable pieces of a memory: text[start:stop].
CREATE TABLE passages (
    seq {serial},
    scope BIGINT NOT NULL,
    memory BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL,
    asks DOUBLE PRECISION NOT NULL,               -- the share that is questions
    tells_time BIGINT NOT NULL,
    has_names BIGINT NOT NULL,
    news BIGINT NOT NULL,                         -- terms that its thread had not lately used
    about_from DOUBLE PRECISION,                  -- the period that it mentions
    about_to DOUBLE PRECISION,
    terms {blob} NOT NULL,                        -- digests, as little-endian 64-bit integers
    vector {vector} NOT NULL
);
CREATE INDEX passages_in_order ON passages (scope, seq);
CREATE INDEX passages_by_memory ON passages (memory, start);
{keyword_index};

-- Passages that Chroma has yet to drop.
CREATE TABLE removals (
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    passage BIGINT NOT NULL,
    PRIMARY KEY (scope, passage)
) {clustered};

CREATE TABLE threads (
    seq {serial},
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    name BIGINT NOT NULL,
    UNIQUE (scope, name)
);

-- Digests only. A turn whose memory is gone is its own tombstone.
CREATE TABLE turns (
    thread BIGINT NOT NULL REFERENCES threads ON DELETE CASCADE,
    position BIGINT NOT NULL,
    source BIGINT,
    content BIGINT NOT NULL,
    memory TEXT NOT NULL,
    PRIMARY KEY (thread, position)
) {clustered};
CREATE INDEX turns_by_source ON turns (thread, source);
CREATE INDEX turns_by_content ON turns (thread, content, position);

CREATE TABLE speakers (
    scope BIGINT NOT NULL REFERENCES scopes ON DELETE CASCADE,
    word BIGINT NOT NULL,
    voice BIGINT NOT NULL,
    PRIMARY KEY (scope, word, voice)
) {clustered};

CREATE TABLE statements (
    seq {serial},
    memory BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    body TEXT NOT NULL,                           -- JSON
    stated_at DOUBLE PRECISION NOT NULL,          -- when it was last said
    ended_at DOUBLE PRECISION,
    ended_by TEXT,
    reason TEXT
);
CREATE INDEX statements_by_memory ON statements (memory);
CREATE INDEX statements_by_ender ON statements (ended_by) WHERE ended_by IS NOT NULL;

CREATE TABLE topics (
    topic BIGINT NOT NULL,                        -- a digest of scope, voice and subject matter
    at DOUBLE PRECISION NOT NULL,
    statement BIGINT NOT NULL REFERENCES statements ON DELETE CASCADE,
    PRIMARY KEY (topic, at, statement)
) {clustered};
CREATE INDEX topics_by_statement ON topics (statement);

CREATE TABLE mentions (
    memory BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    entity BIGINT NOT NULL,                       -- a digest of scope and name
    name TEXT NOT NULL,
    PRIMARY KEY (memory, entity)
) {clustered};
CREATE INDEX mentions_by_entity ON mentions (entity, memory);

-- Each edge is stored once, from the newer memory to the older.
CREATE TABLE edges (
    source BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    target BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    weight DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (source, target, kind)
) {clustered};
CREATE INDEX edges_by_target ON edges (target, source, weight);

-- Tags and metadata values, for filters.
CREATE TABLE labels (
    memory BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    name BIGINT NOT NULL,                         -- a digest of scope and path
    word {sorted_text},
    number DOUBLE PRECISION
);
CREATE INDEX labels_by_memory ON labels (memory, name);
CREATE INDEX labels_by_value ON labels (name, word, number, memory);
