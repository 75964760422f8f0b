"""Text to vectors, on each device."""
