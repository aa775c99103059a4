"""`fadewell demo`: real output of a temporary store, on a simulated clock."""
