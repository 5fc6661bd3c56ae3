#!/usr/bin/env bash
# Builds mssc and runs the tests with the oldest version of each package that pyproject.toml allows, and the
# oldest CMake. Usage: tests/check_minimums.sh [OLDEST_PYTHON [PYTEST_ARGUMENTS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

"${1:-python3.11}" -m venv "$work/venv"
export PATH="$work/venv/bin:$PATH"
python - > "$work/oldest.txt" <<'END'
import re
import tomllib
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
project = settings["project"]
extras = [name for extra, names in project["optional-dependencies"].items() if extra != "bench" for name in names]
for requirement in sorted({*settings["build-system"]["requires"], *project["dependencies"], *extras}):
    assert ">=" in requirement, f"{requirement} has no minimum version"
    print(requirement.replace(">=", "==", 1))
print(re.search(r"VERSION ([\d.]+)", Path("CMakeLists.txt").read_text("utf-8")).expand(r"cmake==\1.*"))
END
cat "$work/oldest.txt"
pip install -q -r "$work/oldest.txt" ninja
pip install -q --no-build-isolation --no-deps .
pip check
pytest "${@:2}"
