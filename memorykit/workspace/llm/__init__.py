"""The optional LLM: an OpenAI-compatible server or the user's own agent host, within one budget."""
