"""Reading users' files and writing Excel."""
