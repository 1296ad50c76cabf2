"""Proofs for every n, or the smallest counterexample, for urn and partition processes."""
