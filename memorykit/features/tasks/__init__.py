"""Long tasks that outlive a chat: threads and checkpoints."""
