"""`forestlab grade`: runs a class's submissions again, and reports the marks."""
