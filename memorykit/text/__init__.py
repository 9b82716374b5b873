"""Pure functions on plain text, in English and Chinese. They know nothing of notes."""
