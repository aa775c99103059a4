-- See `Unkept` in tables/threads.py.
ALTER TABLE turns ADD COLUMN unkept TEXT;
CREATE INDEX turns_unkept ON turns (thread, memory) WHERE unkept IS NOT NULL;

-- What became of its request to forget. See `Outcome` in privacy/requests.py.
ALTER TABLE exchanges ADD COLUMN outcome TEXT;

-- A branch that was left has only its own end. See tables/forks.py.
ALTER TABLE conversations ADD COLUMN base BIGINT REFERENCES conversations ON DELETE CASCADE;
ALTER TABLE conversations ADD COLUMN own_from BIGINT NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN base_is_edited BIGINT NOT NULL DEFAULT 0;
CREATE INDEX conversations_by_base ON conversations (base) WHERE base IS NOT NULL;

-- A turn may follow an earlier one than its thread's last, as an edited message does.
ALTER TABLE memories ADD COLUMN skipped BIGINT NOT NULL DEFAULT 0;
CREATE INDEX memories_that_skip ON memories ((turn_number - 1 - skipped)) WHERE skipped > 0;
