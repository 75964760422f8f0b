"""Reading many scans into one folder: whose each page is, and what became of it."""
