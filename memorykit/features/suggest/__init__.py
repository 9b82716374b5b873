"""Propose types for untagged log items that are worth keeping. No LLM is involved."""
