"""Loaders for the data sets of the course."""
