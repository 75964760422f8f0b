"""Makes the built-in model's weights. See scripts/README.md."""
