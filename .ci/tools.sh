# Installs the given Debian packages if any is missing, and enters a fresh Python environment in $work with CMake.
set_up_tools() {
  if [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
  fi
  python3 -m venv "$work/venv"
  source "$work/venv/bin/activate"
  export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
  pip install cmake ninja
}
