"""Earlier versions of a vault's files: undo history, backups and last-seen copies."""
