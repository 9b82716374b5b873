"""Stress runs: `python -m benchmarks.stress [appends] [writers] [kills] [scaling]`."""
