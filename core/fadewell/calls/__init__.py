"""One call of the public API: its checked arguments, its scope and its moment."""
