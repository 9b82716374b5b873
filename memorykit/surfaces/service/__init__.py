"""The listener of the user's vaults, and the client that other surfaces ask it with."""
