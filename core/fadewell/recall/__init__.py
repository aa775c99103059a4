"""A message becomes a plan, candidates, a ranking and a block."""
