"""Figures with one slider, each about one idea. Python computes every step."""
