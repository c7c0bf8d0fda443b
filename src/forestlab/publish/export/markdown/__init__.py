"""Converts MyST to the Markdown that JupyterLab and Colab display."""
