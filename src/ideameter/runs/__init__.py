"""The run folder: its layout, shards and markers."""
