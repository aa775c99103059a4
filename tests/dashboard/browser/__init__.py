"""A package, so that these tests share one Chromium, which stops when they end."""
