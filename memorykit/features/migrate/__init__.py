"""Adopt notes that were kept by hand or by another tool."""
