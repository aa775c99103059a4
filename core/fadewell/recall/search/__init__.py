"""The read path: candidates, graph, rank."""
