# Makes a database at the first start, as the official image does, and runs the command as postgres.
set -eu
if [ "$(id -u)" = 0 ]; then
    exec setpriv --reuid=postgres --regid=postgres --init-groups bash "$0" "$@"
fi
[ -s "$PGDATA/PG_VERSION" ] || initdb --username=postgres --pwfile=<(echo "$POSTGRES_PASSWORD")
exec "$@"
