"""Zipf's urn is not exchangeable, though Hoppe's urn with the same labels is."""

import sympy

import urnproof

LABELS = 3
enumeration = urnproof.law("sequence", urnproof.process("zipf", g=LABELS), 3, method="exhaustive")

orders = (1, 1, 2), (1, 2, 1)
for order in orders:
    event = " and ".join(f"X({t}) = {label}" for t, label in enumerate(order, start=1))
    formula = urnproof.to_sympy(urnproof.derive(f"P({event})", "zipf").cases[0].formula)
    derived = formula.subs("g", LABELS)
    print(f"P(sequence = {list(order)}) = {formula}\n  at g = {LABELS}")
    print(f"    enumerated  {enumeration[order]}\n    derived     {derived}")
    assert sympy.cancel(derived - enumeration[order]) == 0
assert enumeration[orders[0]] != enumeration[orders[1]]

for claim, process, expected in [
    ("exchangeable", "zipf", "refuted"),
    ("not exchangeable", "zipf", "proved"),
    ("exchangeable", "hoppe_labels", "proved"),
]:
    verdict = urnproof.check(claim, process)
    print(f"\n{verdict}")
    assert verdict.verdict == expected
