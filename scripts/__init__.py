"""Checks that need more than the test suite has. Run each as `python -m scripts.NAME`."""
