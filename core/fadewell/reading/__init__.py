"""A text becomes claims, passages, dates and vectors, as one immutable value. See `reader`."""
