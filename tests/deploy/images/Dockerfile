# Debian's servers, given the users, folders and entry points of the official images that deploy/compose.yaml names.
ARG SERVERS

FROM ${SERVERS} AS postgres
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data LANG=C.UTF-8
RUN install -d -o postgres -m 700 $PGDATA && install -d -o postgres /run/postgresql
COPY postgres.sh /
STOPSIGNAL SIGINT
ENTRYPOINT ["bash", "/postgres.sh"]

FROM ${SERVERS} AS redis
WORKDIR /data

FROM ${SERVERS} AS prometheus
RUN install -d -o nobody /prometheus
USER nobody
WORKDIR /prometheus
ENTRYPOINT ["prometheus"]
