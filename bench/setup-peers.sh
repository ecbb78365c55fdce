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

# lmplz is in the source of KenLM's Python package. It needs Boost: the system's, else conda-forge's.
build_lmplz() {
  local work="$peers/kenlm" boost="$peers/boost"
  mkdir -p "$work" &&
    "$peers/bin/uv" pip install --quiet --native-tls --python "$peers/bin/python" cmake setuptools wheel &&
    "$peers/bin/pip" download --no-deps --no-build-isolation --no-binary kenlm --dest "$work" \
      "$(grep '^kenlm==' "$bench/requirements.txt")" &&
    tar -xzf "$work"/kenlm-*.tar.gz -C "$work" --strip-components 1 &&
    if [ ! -d "$boost" ] && command -v micromamba; then
      micromamba create --yes --prefix "$boost" --channel conda-forge 'libboost-devel<1.89'
    fi &&
    "$peers/bin/cmake" -S "$work" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$boost" \
      -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined &&
    "$peers/bin/cmake" --build "$work/build" --target lmplz &&
    cp "$work/build/bin/lmplz" "$peers/bin/"
}

install_python_peers
if [ ! -e "$peers/lmplz.log" ]; then
  echo "Building lmplz" >&2
  build_lmplz >"$peers/lmplz.log" 2>&1 || echo "lmplz did not build. To retry, read and delete $peers/lmplz.log" >&2
fi
