"""What holds: the links between texts, how a text stands, and withholding and erasure."""
