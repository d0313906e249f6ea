"""The papers' examples: how settings become something to compute."""
