"""Answers that draw on several notes: `reflect`, pages, and condensed drafts."""
