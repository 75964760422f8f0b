"""People's decisions on a finished run, and forgetting a student."""
