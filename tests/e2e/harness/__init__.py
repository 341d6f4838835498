"""Runs the real binary, chart and API server for the end-to-end tests."""
