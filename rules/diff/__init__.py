"""Diff inspectors: before against after. They load on every run, so their imports stay light."""
