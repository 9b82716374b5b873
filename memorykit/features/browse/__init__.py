"""Views of a vault for a person who looks through it. They write nothing and count no recall."""
