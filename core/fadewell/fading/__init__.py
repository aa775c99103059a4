"""The forgetting curve and fidelity levels: pure functions of numbers and time."""
