"""Streaming a run to a visitor."""
