"""The queue of entries that want a judgment, and the decisions that settle them."""
