#!/usr/bin/env bash
# Runs a command with CHROMIUM set to a browser: the one it names, else one on the PATH, else Debian's, which needs root.
set -euo pipefail

find_browser() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

if [ -z "${CHROMIUM:-}" ] && ! find_browser >/dev/null; then
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "The report's test needs Chromium. Install it, or set CHROMIUM to its path." >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi

CHROMIUM=${CHROMIUM:-$(find_browser)} exec "$@"
