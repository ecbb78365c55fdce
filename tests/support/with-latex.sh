#!/usr/bin/env bash
# Runs a command with pdflatex on the PATH: the one that is there, or else Debian's, which needs root.
set -euo pipefail

if ! command -v pdflatex >/dev/null; then
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "The test of the report's tables needs pdflatex. Install a TeX distribution." >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends texlive-latex-base >/dev/null
fi

exec "$@"
