"""The arguments of "A note on conditional densities, Bayes' rule, and recent criticisms of Bayesian
inference", each as something to compute. Only the waiting times have numbers there; the rest are ours.
"""
