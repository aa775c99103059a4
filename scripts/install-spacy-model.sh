#!/usr/bin/env bash
# Install en_core_web_sm for a Python: from conda-forge if micromamba is there, else from spaCy.
# Fadewell runs without the model, so a failure is only reported.
set -u
python=$1
"$python" -c 'import importlib.util as u; raise SystemExit(not u.find_spec("en_core_web_sm"))' && exit

if command -v micromamba >/dev/null; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  micromamba create --yes --quiet --no-deps --prefix "$scratch/model" --channel conda-forge \
    'spacy-model-en_core_web_sm=3.8' >/dev/null &&
    find "$scratch/model" -type d -name 'en_core_web_sm*' -prune -exec cp -R {} "$packages" \; &&
    exit
fi
"$python" -m spacy download en_core_web_sm ||
  echo "en_core_web_sm could not be installed. Changed facts will be kept side by side." >&2
