"""Distillation: file the tagged items of daily logs, with no model."""
