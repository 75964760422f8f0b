"""Finding and naming drawings. `finder` and what it imports serve reading, and need no torch."""
