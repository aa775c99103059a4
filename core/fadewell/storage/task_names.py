"""The names of the queue's tasks. They are stored, so they never change."""

ANALYSE = "analyse"  # A text that waits to be read, such as a turn stored with `wait=False`.
PRUNE = "prune"  # The first slice of the daily pass.
PRUNE_REST = "prune rest"
ERASE_DUE = "erase due"  # See privacy/retention.py. The subject is a scope's number.
REVIEW = "review"  # Find the memories that an older reader read.
REREAD = "reread"
INDEX = "index"  # Feed the vector store.
TIDY_INDEX = "tidy index"
SCRUB = "scrub"  # Clear the ledger's files of deleted text.
ABSTRACT = "abstract"  # Have an LLM write summaries.
EXTRACT = "extract"  # Have an LLM write down the facts of the turns that wait for it.
EXTRACT_TURN = "extract turn"  # One such turn. It is never run by itself.
GRAPH = "graph"  # Send Neo4j the changes of the scope whose number is the subject.
REBUILD_GRAPH = "rebuild graph"
