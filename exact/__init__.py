"""Exact numbers, the formula language, and processes as rules."""
