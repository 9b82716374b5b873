"""Erase a memory from every file that memorykit manages, and keep it from coming back."""
