"""Carry the global and private vaults between machines, through a git remote of the user's."""
