"""The page's requests, by chapter."""
