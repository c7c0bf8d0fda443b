"""Diagnostics and scores that scikit-learn lacks."""
