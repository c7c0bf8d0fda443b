"""The editor in which a student writes and checks an exercise on the page."""
