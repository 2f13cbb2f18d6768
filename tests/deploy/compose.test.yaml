# All that the tests add to deploy/compose.yaml.
services:
  migrate:
    build:
      context: ${REPOSITORY}  # deploy/ is a copy, so that its .env is the test's own

  provider:
    image: ${INFERSWEEP_IMAGE:-infersweep:local}
    pull_policy: never
    init: true
    user: root
    entrypoint: [python, /standin.py, --host, 0.0.0.0, --port, "9000", --log, light]
    volumes: ["${REPOSITORY}/tests/standin.py:/standin.py:ro"]
    ports: ["127.0.0.1:${PROVIDER_PORT}:9000"]
    networks: [outside]
