"""Measures how many altered solutions the checks reject."""
