"""Format 3: links between spans, how each text stands, and who the user is."""
