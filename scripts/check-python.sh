#!/usr/bin/env bash
# Lints the Python code, and type-checks the driver against the PyTorch that runs it. That Python is left as it is.
set -euo pipefail

tools=(ruff==0.17.8 mypy==2.5.0)
python=$(node --input-type=module -e "
  import { findPython } from './dist/lib/model/runtimes/pytorch/setup.js';
  console.log(findPython('cpu'));")
folder="node_modules/.cache/python-tools-$(echo "$python ${tools[*]}" | cksum | cut -d' ' -f1)"
[ -x "$folder/bin/ruff" ] || "$python" -m pip install --quiet --root-user-action ignore --target "$folder" "${tools[@]}"

"$folder/bin/ruff" check --no-cache
"$folder/bin/ruff" format --no-cache --diff
# Parts of PyTorch have no annotations.
PYTHONPATH=$folder "$python" -m mypy --strict --allow-untyped-calls --allow-untyped-decorators --implicit-reexport \
  --cache-dir "$folder/cache" lib/model/runtimes/pytorch/driver/*.py
