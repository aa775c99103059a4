"""The routes, by what they are for. Each is one call of the Python API."""
