"""The kernel: the only code that makes a theorem. Start reading at `rules.py`."""
