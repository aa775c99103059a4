#!/usr/bin/env bash
# The dashboard's tests need Chromium. Only root on Debian gets it installed unasked.
set -eu
command -v chromium-headless-shell >/dev/null && exit
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell >/dev/null
elif ! command -v chromium >/dev/null; then
  echo "Install chromium to run the dashboard's browser tests." >&2
fi
