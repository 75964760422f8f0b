"""The words of an item and of its language: frequencies, spelling and which language a text is in."""
