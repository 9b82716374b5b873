"""Threads: one file for each long task, which any chat can read and add to."""
