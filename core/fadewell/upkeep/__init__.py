"""Looking after a store: the queue's tasks, pruning, folding, reindexing, checks and backups."""
