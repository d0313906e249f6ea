"""Sampling: Markov chains for a band, tempered populations for an inversion, and runs of either."""
