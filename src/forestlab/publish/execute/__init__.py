"""Runs code in Jupyter kernels, in parallel and cached."""
