"""Checkpoints: a task's whole state at one moment, to hand over or to come back to."""
