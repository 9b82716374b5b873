"""Connect agent hosts to memory: guidance, skills, the MCP server and hooks."""
