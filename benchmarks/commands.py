"""Whole commands, start-up included, in CPU time against `import sympy` in the same run."""

import shlex
import tempfile
from pathlib import Path

from _measure import command, python

RUNS = 3
COMMANDS = [
    "--help",
    "law shape -p hoppe(3/2) -n 5",
    "eval E(K) -p hoppe(3/2) -n 10",
    "law shape -p hoppe(3/2) -n 46",
    "law shape -p hoppe(3/2) -n 46 --json",
    "law shape -p hoppe(3/2) -n 46 --csv",
    "law shape -p pitman_yor -n 20",
    "eval E(K^6) -p pitman_yor -n 40",
    "eval Var(Z(1)) -p pitman_yor -n 30",
    "eval E(Z(1)^4) -p hoppe(3/2) -n 500",
    "eval E(Z(1)|K=10) -p hoppe(3/2) -n 200",
    "eval Var(K) -p hoppe(3/2) -n 10^9",
    "eval E(Z(0)) -p polya(W=100,a=1,delta=2) -n 100000",
    "simulate K -p hoppe(1) -n 20 --runs 10^6 --seed 1",
    "simulate K -p rule(m^2,1) -n 10^5 --runs 10 --seed 1",
]


def claim_file(count: int) -> str:
    """Distinct claims about four processes. One in ten is false."""
    kinds = [
        ("hoppe(theta={c}/7)", "E(K) = sum({c}/({c} + 7*j), j, 0, n-1)"),
        ("simon", "Var({c}*K) = {c}^2*(n-1)*u*(1-u)"),
        ("polya(a=[{c},2], delta=1)", "E(N(1)) = n*{c}/({c} + 2)"),
        ("pitman_yor(alpha=1/({c}+1))", "P(K = 1) = rf(1-alpha, n-1)/rf(theta+1, n-1)"),
        ("hoppe", "E(Z(1) + {c}) = {c} + n*theta/(theta + n - 1)"),
    ]
    tables = []
    for c in range(1, count + 1):
        process, statement = (text.format(c=c) for text in kinds[c % len(kinds)])
        slip = " + (n-1)*(n-2)" if c % 100 < 10 else ""
        tables.append(f'[[claim]]\nprocess = "{process}"\nstatement = "{statement}{slip}"\n')
    return "\n".join(tables)


def main() -> None:
    unit = python("-c", "import sympy", runs=RUNS).seconds

    def show(label: str, seconds: float) -> None:
        print(f"{label:56}{seconds:7.2f} s{seconds / unit:7.2f}x", flush=True)

    show("import sympy", unit)
    for line in COMMANDS:
        show(line, command(*shlex.split(line), runs=RUNS).seconds)
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "claims.toml")
        claims.write_text(claim_file(500))
        show("check, a file of 500 claims", command("check", str(claims), codes=(1,)).seconds)


if __name__ == "__main__":
    main()
