"""Whole commands, start-up included, in CPU time against `import sympy` in the same run."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 3
HOPPE = "hoppe(theta=3/2)"
MEAN = "E(K) = sum(theta/(theta+j), j, 0, n-1)"
MISPRINT = "P(K = k) = stirling1(n,k)*theta/rf(theta,n)"


def cpu_seconds(arguments: list[str], runs: int, cache: str) -> float:
    """The least CPU time of some runs, with bytecode cached as it is after an install."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    times = []
    for _ in range(runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL, check=False
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode not in (0, 1):
            sys.exit(f"{' '.join(arguments)} exited with {done.returncode}")
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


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
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "claims.toml")
        claims.write_text(claim_file(500))
        many_rows = ["law", "shape", "-p", HOPPE, "-n", "46"]
        commands = [
            ("--help", ["--help"], RUNS, "1"),
            ("a small law", ["law", "shape", "-p", HOPPE, "-n", "5"], RUNS, "1"),
            ("a small eval", ["eval", "E(K)", "-p", HOPPE, "-n", "10"], RUNS, ""),
            ("check, proved", ["check", MEAN, "-p", "hoppe"], RUNS, "2"),
            (
                "check, repaired",
                ["check", MISPRINT, "-p", "hoppe", "--where", "1<=k<=n"],
                RUNS,
                "2",
            ),
            ("derive", ["derive", "Var(K)", "-p", "pitman_yor"], RUNS, ""),
            ("audit", ["audit"], 1, "60"),
            ("check, 500 claims", ["check", str(claims)], 1, ""),
            ("105,558 rows, text", many_rows, 1, ""),
            ("105,558 rows, JSON", [*many_rows, "--json"], 1, ""),
            ("105,558 rows, CSV", [*many_rows, "--csv"], 1, ""),
        ]
        unit = cpu_seconds(["-c", "import sympy"], RUNS + 1, folder)
        print(f"{'command':22}{'CPU s':>8}{'ratio':>8}{'target':>8}")
        print(f"{'import sympy':22}{unit:8.2f}{1:8.2f}")
        for label, words, runs, target in commands:
            seconds = cpu_seconds(["-m", "urnproof", *words], runs, folder)
            print(f"{label:22}{seconds:8.2f}{seconds / unit:8.2f}{target:>8}", flush=True)


if __name__ == "__main__":
    main()
