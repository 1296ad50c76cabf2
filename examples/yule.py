"""Simon's process: the exact mean number of blocks of each size, and its limit, the Yule law."""

import sympy

import urnproof

DRAWS = 6
u = sympy.Symbol("u")
rho = 1 / (1 - u)

for i in (1, 2):
    mean = urnproof.to_sympy(urnproof.derive(f"E(Z({i}))", "simon").cases[0].formula)
    enumerated = urnproof.evaluate(f"E(Z({i}))", "simon", DRAWS).value
    derived = sympy.factor(mean.subs("n", DRAWS))
    print(f"E(Z({i})) = {mean}\n  at n = {DRAWS}")
    print(f"    enumerated  {enumerated}\n    derived     {derived}")
    assert sympy.cancel(derived - enumerated) == 0

    limit = urnproof.derive(f"lim(E(Z({i}))/E(K), n, oo)", "simon")
    share = urnproof.to_sympy(limit.cases[0].formula)
    yule = sympy.factor(rho * sympy.factorial(i - 1) / sympy.rf(rho + 1, i))
    print(f"  its share of the blocks\n    limit       {share}\n    Yule law    {yule}\n")
    assert sympy.cancel(share - yule) == 0

for claim, where in [
    ("sum(rho*Beta(i, rho + 1), i, 1, oo) = 1", "rho > 0"),
    ("sum(i*rho*Beta(i, rho + 1), i, 1, oo) = rho/(rho - 1)", "rho > 1"),
]:
    verdict = urnproof.check(claim, where=where).verdict
    print(f"{verdict} for {where}: {claim}")
    assert verdict == "proved"
