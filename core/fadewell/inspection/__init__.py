"""Looking at memories without touching them: history, curves, counts and the graph."""
