"""The prover, in CPU time against `import sympy` in the same run."""

import statistics
import time
from pathlib import Path

from _measure import command, python

from urnproof.proofs.claimfile import read_claims
from urnproof.proofs.search import prove

HELD_OUT = Path(__file__).resolve().with_name("held_out.toml")
CLAIMS = HELD_OUT.parents[1] / "tests" / "proofs" / "true_claims.toml", HELD_OUT
COMMANDS = [
    ("check", "E(K) = sum(theta/(theta+j), j, 0, n-1)", "-p", "hoppe"),
    ("check", "P(K=k) = stirling1(n,k)*theta/rf(theta,n)", "-p", "hoppe", "--where", "1<=k<=n"),
    ("check", "E(Z(1)) = n*rf(theta+alpha,n-1)/rf(theta+1,n-1)", "-p", "pitman_yor"),
    ("derive", "Var(K)", "-p", "pitman_yor"),
]


def main() -> None:
    unit = python("-c", "import sympy", runs=5).seconds
    print(f"import sympy: {unit:.2f} s\n\n| Work | Seconds | Over `import sympy` |\n|---|---|---|")

    def row(label: str, seconds: float) -> None:
        print(f"| {label} | {seconds:.3f} | {seconds / unit:.2f} |", flush=True)

    seconds = []
    for claim in (entry.claim() for file in CLAIMS for entry in read_claims(file)):
        start = time.process_time()
        if prove(claim).theorem:
            seconds.append(time.process_time() - start)
    row(f"The median of {len(seconds)} proofs, found and replayed", statistics.median(seconds))
    row("The ninth decile", statistics.quantiles(seconds, n=10)[-1])
    row("The slowest", max(seconds))
    row(f"`check {HELD_OUT.name}`", command("check", str(HELD_OUT)).seconds)
    for words in COMMANDS:
        row(f"`{' '.join(words)}`", command(*words, codes=(0, 1), runs=3).seconds)
    row("`audit --jobs 1`", command("audit", "--jobs", "1").seconds)
    start = time.perf_counter()
    command("audit")
    row("`audit`, on every core, by the clock", time.perf_counter() - start)


if __name__ == "__main__":
    main()
