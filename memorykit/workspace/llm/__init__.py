"""The optional LLM: one OpenAI-compatible endpoint, inside one budget."""
