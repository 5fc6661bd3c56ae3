#!/usr/bin/env bash
# Installs the last commit as a repaired wheel, as the sdist and from a git URL, each into a fresh
# environment outside the checkout, and solves a file with each. Linux only; needs g++ and clang++.
# Usage: tests/check_installs.sh [PYTHON_FOR_WHEEL [PYTHON_FOR_SDIST [PYTHON_FOR_GIT]]]
set -euo pipefail
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

# check NAME PYTHON HAS_OPENMP PIP_ARGUMENTS...
check() {
  "$2" -m venv "$1"
  "$1/bin/pip" install -q "${@:4}"
  "$1/bin/python" -c "
from sklearn.datasets import load_iris
from mssc import _core
assert _core.has_openmp is $3
load_iris(as_frame=True).frame.to_csv('iris.csv', index=False)"
  for method in sdp center; do
    "$1/bin/mssc" solve iris.csv -k 3 --method $method --certificate iris.mssc | grep '^cost *78.8514'
    "$1/bin/mssc" verify iris.csv iris.mssc > /dev/null
  done
  "$1/bin/pip" install -q pytest
  "$1/bin/pytest" -q source/tests/test_solve_answers.py | tail -n 1
  echo "$1 works: $("$1/bin/mssc" --version), $("$1/bin/python" --version)"
}

git clone -q "$root" source
"${1:-python3}" -m venv tools
tools/bin/pip install -q build auditwheel patchelf
tools/bin/python -m build --outdir dist source > build.log || { cat build.log; exit 1; }
PATH="$work/tools/bin:$PATH" auditwheel repair --wheel-dir repaired dist/*.whl 2>&1 | tail -n 1
du -h dist/*.tar.gz repaired/*.whl

check wheel "${1:-python3}" True repaired/*.whl
CXX=clang++ check sdist "${2:-python3}" True dist/*.tar.gz
check git "${3:-python3}" False "git+file://$root" -C cmake.define.MSSC_OPENMP=OFF
