"""Inputs past every limit, under a 2 GB cap. Each must be answered or refused within seconds."""

import sys

from _measure import command

SECONDS, CAP = 10, 2 << 30
ENDINGS = {0: "answered", 1: "refuted", 2: "refused", 3: "undecided"}
FORMULAS = {
    "9^9^9^9": "9^9^9^9",
    "factorial(10^12)": "factorial(10^12)",
    "sum(1/j, j, 1, 10^15)": "sum(1/j, j, 1, 10^15)",
    "10,000 nested brackets": "(" * 10_000 + "1" + ")" * 10_000,
}
HOPPE = ("-p", "hoppe(theta=1)")


def main() -> int:
    rows = {
        label: [
            ("eval", formula),
            ("law", f"K + {formula}", *HOPPE, "-n", "3"),
            ("check", f"E(K) = {formula}", *HOPPE),
            ("derive", f"E(K) + {formula}", *HOPPE),
        ]
        for label, formula in FORMULAS.items()
    }
    rows["n = 10^9"] = [
        ("eval", "E(K)", *HOPPE, "-n", "10^9"),
        ("law", "K", *HOPPE, "-n", "10^9"),
        ("check", "E(K) = harmonic(n)", *HOPPE, "--where", "n = 10^9"),
        ("derive", "E(K)", *HOPPE, "--where", "n = 10^9"),
    ]
    costs = []
    for label, commands in rows.items():
        for words in commands:
            costs.append(cost := command(*words, codes=ENDINGS, cap=CAP))
            figures = f"{cost.seconds:5.2f} s {cost.megabytes:4.0f} MB"
            print(f"{label:24}{words[0]:8}{ENDINGS[cost.code]:11}{figures}", flush=True)
    return max(costs).seconds > SECONDS


if __name__ == "__main__":
    sys.exit(main())
