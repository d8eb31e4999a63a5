#!/bin/sh
# Starts a PostgreSQL server on loopback, which refuses to run as root.
set -eu
data=$(mktemp -d)
chown nobody "$data"
as_nobody() { setpriv --reuid nobody --regid nogroup --clear-groups "$@"; }
cd "$data"
as_nobody initdb -N -A trust -U app --no-locale db >/dev/null
as_nobody setsid pg_ctl -D db -o "-F -k $data" -l log start >/dev/null
