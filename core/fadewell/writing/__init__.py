"""The write path: chunk, analyse, reconcile, link, commit."""
