"""Find the flaws of a vault, and mend those that are certain."""
