"""The Ray runtime, and each command's Data, Train or Tune flow."""
