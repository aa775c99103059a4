#!/bin/sh
# Unpack Debian's PgBouncer and its libraries into .tools/pgbouncer, where tests look for them.
# Installing the package would also start it as a service.
set -eu

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/pgbouncer"

if [ -x "$prefix/usr/sbin/pgbouncer" ] || command -v pgbouncer >/dev/null; then
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "No apt-get, so PgBouncer was not installed. Its tests need one on PATH." >&2
    exit 0
fi
if [ "$(id -u)" = 0 ]; then
    apt-get update -qq
fi
downloads="$(mktemp -d)"
trap 'rm -rf "$downloads"' EXIT
cd "$downloads"
libraries="$(apt-cache depends pgbouncer | awk '/Depends: lib(c-ares|cares|event)/ { print $2 }')"
# shellcheck disable=SC2086
apt-get download -qq pgbouncer $libraries
mkdir -p "$prefix"
for package in *.deb; do
    dpkg-deb --extract "$package" "$prefix"
done
