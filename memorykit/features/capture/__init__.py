"""Lasting statements from chat transcripts, kept as candidates for review."""
