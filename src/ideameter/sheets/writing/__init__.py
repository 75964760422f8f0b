"""Handwriting: finding lines, reading and correcting them, and joining them into notes."""
