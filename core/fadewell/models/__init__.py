"""The embedding model and the optional LLM."""
