"""Means and variances in Hoppe's urn: derived for every n, and set beside enumeration."""

import sympy

import urnproof

DRAWS = 4

for quantity, where, indices in [
    ("E(K)", "", [{}]),
    ("Var(K)", "", [{}]),
    ("E(Z(i))", "1 <= i <= n", [{"i": i} for i in range(1, DRAWS + 1)]),
]:
    derivation = urnproof.derive(quantity, "hoppe", where=where)
    formula = urnproof.to_sympy(derivation.cases[0].formula)
    print(f"{derivation.verdict}: {quantity} = {formula}")
    for at in indices:
        enumerated = urnproof.evaluate(quantity, "hoppe", DRAWS, at=at).value
        derived = sympy.factor(formula.subs({"n": DRAWS, **at}).doit())
        print("  at", {"n": DRAWS, **at})
        print(f"    enumerated  {enumerated}\n    derived     {derived}")
        assert sympy.cancel(derived - enumerated) == 0
