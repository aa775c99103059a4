#!/bin/sh
# Install PostgreSQL and pgvector into .tools/postgres, where tests and benchmarks look for them,
# or into the folder that is named.
set -eu

prefix="${1:-$(cd "$(dirname "$0")/.." && pwd)/.tools/postgres}"

if [ -x "$prefix/bin/postgres" ] && [ -n "$(find "$prefix/share" -name vector.control)" ]; then
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "No micromamba, so PostgreSQL was not installed. Its tests need one on PATH, with pgvector." >&2
    exit 0
fi
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "postgresql=18" pgvector
