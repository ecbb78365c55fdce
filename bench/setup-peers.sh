#!/usr/bin/env bash
# Installs the Python peers, and KenLM's lmplz where it builds, in bench/.peers. Does nothing once they are there.
set -euo pipefail

bench="$(cd "$(dirname "$0")" && pwd)"
peers="$bench/.peers"

install_python_peers() {
  cmp -s "$bench/requirements.txt" "$peers/requirements.txt" && return
  echo "Installing the Python peers in $peers" >&2
  [ -x "$peers/bin/python" ] || python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet uv
  "$peers/bin/uv" pip install --quiet --native-tls --python "$peers/bin/python" -r "$bench/requirements.txt"
  cp "$bench/requirements.txt" "$peers/requirements.txt"
}

install_python_peers
