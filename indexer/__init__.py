"""Passages in, ranked hits out: analysis, BM25, ONNX models and fusion. Knows no Markdown.

Import from the modules themselves, so that a caller pays only for what it uses.
"""
