"""Format 2: types of memory, the queue, sentences, the profile, prompts, and changes for Neo4j."""
