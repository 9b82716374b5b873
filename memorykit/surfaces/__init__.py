"""The ways in: each reads its options, calls one method, and renders the result."""
