"""Documents and git history brought in as Markdown, and entries taken out as JSON Lines."""
