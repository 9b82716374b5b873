"""What an agent is given to read: for a task, at a chat's start, and with a prompt."""
