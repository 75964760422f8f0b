"""Schemas, the study model and stored formats: what every other package shares."""
