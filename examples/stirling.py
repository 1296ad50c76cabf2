"""The number of blocks in Hoppe's urn: its law in Stirling numbers, and a misprint of that law."""

import sympy

import urnproof

DRAWS = 5

derivation = urnproof.derive("P(K = k)", "hoppe", where="1 <= k <= n")
formula = urnproof.to_sympy(derivation.cases[0].formula)
print(f"{derivation.verdict}: P(K = k) = {formula}")

for k, enumerated in urnproof.law("K", "hoppe", DRAWS, method="exhaustive").items():
    derived = formula.subs({"n": DRAWS, "k": k})
    print(f"\nk = {k}\n  enumerated  {enumerated}\n  derived     {derived}")
    assert sympy.cancel(derived - enumerated) == 0

misprint = "P(K = k) = stirling1(n, k)*theta/rf(theta, n)"
verdict = urnproof.check(misprint, "hoppe", where="1 <= k <= n")
print(f"\n{verdict}")
assert verdict.verdict == "refuted"
