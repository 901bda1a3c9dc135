"""Generative classifiers, with the derivations as code."""
