"""Run every benchmark in this folder, or those named: python benchmarks/run.py [laws ...]."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve()


def main() -> int:
    scripts = {
        path.stem: path
        for path in sorted(HERE.parent.glob("*.py"))
        if path != HERE and not path.name.startswith("_")
    }
    if unknown := set(sys.argv[1:]) - set(scripts):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(scripts)}")
    failed = []
    for name in sys.argv[1:] or scripts:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, scripts[name]], check=False).returncode:
            failed.append(name)
    if failed:
        print(f"\nfailed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
