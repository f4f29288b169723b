"""Reads the tests of pytest, unittest and Django."""
