"""The style of static figures."""
