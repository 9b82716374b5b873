"""Read and change entries. Every feature that does so builds on this package."""
