#!/usr/bin/env bash
# Installs the Python peers in bench/.peers, with KenLM's lmplz and fastText's command where they build.
# Does nothing once they are there.
set -euo pipefail

bench="$(cd "$(dirname "$0")" && pwd)"
peers="$bench/.peers"

install_python_peers() {
  cmp -s "$bench/requirements.txt" "$peers/requirements.txt" && return
  echo "Installing the Python peers in $peers" >&2
  [ -x "$peers/bin/python" ] || python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet uv==0.14.0
  "$peers/bin/uv" pip install --quiet --system-certs --python "$peers/bin/python" -r "$bench/requirements.txt"
  cp "$bench/requirements.txt" "$peers/requirements.txt"
}

# lmplz is in the source of KenLM's Python package. It needs Boost: the system's, else conda-forge's.
build_lmplz() {
  local work="$peers/kenlm" boost="$peers/boost"
  mkdir -p "$work" &&
    "$peers/bin/uv" pip install --quiet --system-certs --python "$peers/bin/python" cmake setuptools wheel &&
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

# The command is in the source of fastText's Python package. It is built for this processor, as its authors build it.
build_fasttext() {
  local work="$peers/fasttext" compile="c++ -std=c++17 -pthread -O3 -funroll-loops -march=native -DNDEBUG"
  mkdir -p "$work" &&
    "$peers/bin/uv" pip install --quiet --system-certs --python "$peers/bin/python" pybind11 setuptools wheel &&
    "$peers/bin/pip" download --no-deps --no-build-isolation --no-binary fasttext --dest "$work" fasttext==0.9.3 &&
    tar -xzf "$work"/fasttext-*.tar.gz -C "$work" --strip-components 1 &&
    (cd "$work" && $compile -include cstdint -c src/*.cc && mv main.o main.object &&
      $compile ./*.o main.object -o "$peers/bin/fasttext" &&
      $compile -I src ./*.o "$bench/speed/peers/fasttext_lines.cc" -o "$peers/bin/fasttext-lines")
}

build_once() {
  local log="$peers/$1.log"
  [ -e "$log" ] && return
  echo "Building $1" >&2
  "build_$1" >"$log" 2>&1 || echo "$1 did not build. To retry, read and delete $log" >&2
}

install_python_peers
build_once lmplz
build_once fasttext
