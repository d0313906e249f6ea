"""The one sampler, its diagnostics, and runs of several chains."""
