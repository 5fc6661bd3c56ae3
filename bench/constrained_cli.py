"""Solves and verifies the constrained instances through the command line.

Usage: python bench/constrained_cli.py DATA_FOLDER [more options for `mssc solve`]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from report import header, row


def mssc(*arguments: object) -> dict:
    done = subprocess.run(
        [sys.executable, "-m", "mssc", *map(str, arguments), "--json"], stdout=subprocess.PIPE
    )
    return json.loads(done.stdout)


def main() -> None:
    header("Data", "Constraints", "Cost", "Status", "Broken constraints", "Verified gap")
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "proof.mssc")
        for pairs in sorted(Path(sys.argv[1], "constrained").glob("*.ml_*.txt")):
            name, kind, _ = pairs.name.split(".")
            data = pairs.with_name(f"{name}.txt")
            found = mssc("solve", data, "--constraints", pairs, "--certificate", proof, *sys.argv[2:])
            checked = mssc("verify", data, proof, "--constraints", pairs)
            labels, lines = found["labels"], map(str.split, pairs.read_text().splitlines())
            broken = sum((labels[int(i)] == labels[int(j)]) != (link == "ML") for link, i, j in lines)
            row(name, kind, f"{found['objective']:.4f}", found["status"], broken, checked["gap"])


if __name__ == "__main__":
    main()
