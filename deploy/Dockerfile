# One image for the web app, the workers, the sandbox service and the command line. The context is the repository.
ARG PYTHON_IMAGE=python:3.11.13-slim-bookworm

# A stage of its own, so that the libraries are installed again only when their list changes.
FROM ${PYTHON_IMAGE} AS requirements
COPY pyproject.toml /
RUN python3 -c "import tomllib; \
print(*tomllib.load(open('/pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > /requirements.txt

FROM ${PYTHON_IMAGE} AS libraries
COPY --from=requirements /requirements.txt /tmp/
COPY constraints.txt /tmp/
RUN python3 -m venv /opt/infersweep \
    && /opt/infersweep/bin/pip install --no-cache-dir -r /tmp/requirements.txt -c /tmp/constraints.txt \
    && useradd --uid 10001 --create-home --home-dir /var/lib/infersweep infersweep \
    && install -d -o infersweep /var/cache/infersweep

FROM libraries AS wheel
COPY . /source
RUN /opt/infersweep/bin/pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

FROM libraries
COPY --from=wheel /wheel /tmp/wheel
RUN /opt/infersweep/bin/pip install --no-cache-dir --no-deps /tmp/wheel/*.whl
ENV PATH=/opt/infersweep/bin:$PATH \
    LANG=C.UTF-8 \
    INFERSWEEP_HOME=/var/lib/infersweep \
    INFERSWEEP_CACHE=/var/cache/infersweep \
    HF_HOME=/var/cache/infersweep/huggingface
USER infersweep
WORKDIR /var/lib/infersweep
ENTRYPOINT ["orchestrator"]
