"""Timings beside the fastest peers. `make bench` runs them all; none is a test."""
