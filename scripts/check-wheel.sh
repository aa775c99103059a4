#!/usr/bin/env bash
# Build the wheel, install it outside the checkout, import every package and run the demo.
set -eu
bin=$(cd "$1" && pwd)
packages=$(cd integrations && echo fadewell fadewell_*)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$bin/uv" build --quiet --wheel --out-dir "$scratch"
cd "$scratch"
"$bin/uv" venv --quiet --python "$bin/python" env
"$bin/uv" pip install --quiet --python env/bin/python "$(echo ./*.whl)[langchain,llamaindex,mcp,dashboard]"
for package in $packages; do
  env/bin/python -c "import $package"
done
env/bin/fadewell demo >/dev/null  # There is no spaCy model here, and no torch.
echo "The wheel holds: $packages"
