"""Pure functions: bytes to notes with spans and problems, and edits back to bytes."""
