"""The write path: draft a row, read it, find what lies near, and commit it with its links."""
