"""The Ewens sampling formula: derived from the rule of Hoppe's urn, and set beside enumeration."""

import sympy

import urnproof

DRAWS = 5
N, Z = sympy.Function("N"), sympy.Function("Z")

derivation = urnproof.derive("P(shape)", "hoppe")
formula = urnproof.to_sympy(derivation.cases[0].formula)
print(f"{derivation.verdict}: P(shape) = {derivation.cases[0].formula}")

for shape, enumerated in urnproof.law("shape", "hoppe", DRAWS, method="exhaustive").items():
    statistics = {N(j): size for j, size in enumerate(shape, start=1)}
    statistics |= {Z(i): shape.count(i) for i in range(1, DRAWS + 1)}
    derived = formula.subs({"n": DRAWS, "K": len(shape)}).doit().subs(statistics)
    print(f"\n{list(shape)}\n  enumerated  {enumerated}\n  derived     {derived}")
    assert sympy.cancel(derived - enumerated) == 0
