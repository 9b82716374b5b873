"""Find the flaws of a vault, and fix those that are certain."""
