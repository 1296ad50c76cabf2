"""From claims to verdicts: the cross-check, the search, the kernel and the write-up."""
