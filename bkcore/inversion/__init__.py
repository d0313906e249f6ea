"""The one inversion: bounds, a relation, parametrisations and a likelihood become a run."""
