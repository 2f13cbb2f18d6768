#!/bin/sh
# Makes the self-signed certificate that Postgres and Redis show to other machines, unless this host already has one.
set -eu
host=$1
cd /tls
[ "$(cat host 2>/dev/null)" = "$host" ] && exit 0

case $host in
    *:*) kind=IP ;;
    *[!0-9.]*) kind=DNS ;;
    *) kind=IP ;;
esac
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650 -subj /CN=infersweep \
    -addext "subjectAltName=$kind:$host" -addext keyUsage=critical,digitalSignature,keyCertSign \
    -keyout postgres.key -out server.crt
# Postgres insists on a key that is its own. Redis's user is unknown in this image, and no other service has the volume.
install -m 644 postgres.key redis.key
chown postgres postgres.key
echo "$host" > host
