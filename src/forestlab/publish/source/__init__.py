"""Reads a course: its settings, contents, pages, exercises and release."""
