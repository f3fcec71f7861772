# From the repository's root: docker build -f deploy/Dockerfile -t stoker:0.2.0 .
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY core core
COPY adapters adapters
COPY app app
COPY examples examples
RUN python -m venv --without-pip /opt/stoker \
 && pip --python /opt/stoker/bin/python install --no-cache-dir --compile -c requirements.txt .

FROM ${BASE}
COPY --from=build /opt/stoker /opt/stoker
# The base image ships no bytecode, and a read-only root file system cannot cache any.
RUN python -m compileall -q -x '/(test|tests|site-packages)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')"
ENV PATH=/opt/stoker/bin:$PATH PYTHONUNBUFFERED=1
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["stoker"]
CMD ["run"]
