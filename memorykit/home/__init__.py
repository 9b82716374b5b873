"""What lives with the user and not in a vault. Hooks import this, so it imports little."""
