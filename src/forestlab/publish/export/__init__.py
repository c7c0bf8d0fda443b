"""Writes what students receive: notebooks, a class repository, launch links."""
