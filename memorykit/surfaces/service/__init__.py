"""The listener's process: the vaults that it serves, its requests and its timed jobs."""
