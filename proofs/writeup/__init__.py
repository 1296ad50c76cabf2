"""Verdicts as mathematics for a reader. A proof is told from the steps that the kernel accepted.

`handouts` and `report` make a `document.Document`, which `tex` and `markdown` print.
"""
