"""A trained classifier that gives ideas their category."""
