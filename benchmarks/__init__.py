"""Measurements of quality, speed and memory. Run one as `python -m benchmarks.NAME`."""
