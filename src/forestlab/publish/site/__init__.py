"""Renders executed pages as the site, through MyST-NB, Sphinx and Furo."""
