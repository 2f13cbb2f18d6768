# Opens Postgres and Redis to workers on other machines, over TLS alone. See docs/deployment.md.
services:
  certificate:
    image: ${POSTGRES_IMAGE:-postgres:17.6-bookworm}
    entrypoint: [sh, /etc/infersweep/certificate.sh, "${PUBLIC_HOST:?set it to the name or address that workers will use}"]
    volumes: [tls:/tls, ./postgres:/etc/infersweep:ro]
    tmpfs: [/var/lib/postgresql/data]
    network_mode: none

  postgres:
    command: [postgres, -c, config_file=/etc/infersweep/postgresql-tls.conf]
    environment: &new-host-restarts-it
      PUBLIC_HOST: ${PUBLIC_HOST}
    ports: ["${PUBLIC_BIND:?set it to the address to listen on}:${POSTGRES_PORT:-5432}:5432"]
    volumes: [tls:/tls:ro]
    networks: [outside]
    depends_on: &certified
      certificate: {condition: service_completed_successfully}

  redis:
    command: >-
      redis-server --save "" --appendonly no --requirepass ${REDIS_PASSWORD}
      --tls-port 6380 --tls-cert-file /tls/server.crt --tls-key-file /tls/redis.key --tls-auth-clients no
    environment: *new-host-restarts-it
    ports: ["${PUBLIC_BIND}:${REDIS_PORT:-6380}:6380"]
    volumes: [tls:/tls:ro]
    networks: [outside]
    depends_on: *certified

  grafana:
    environment:
      DATABASE_SSLMODE: require

volumes:
  tls: {}
