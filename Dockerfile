FROM python:3.11.13-slim-bookworm

# The C compiler stays, because the virtual board is compiled on first use.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        gcc libc6-dev gcc-avr avr-libc avrdude libsimavr-dev libelf-dev bubblewrap util-linux git openssh-client \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY server /source/server
COPY firmware /source/firmware
COPY rigs /source/rigs
COPY dashboards /source/dashboards
# Such as EXTRAS=[chipwhisperer].
ARG EXTRAS=""
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source${EXTRAS}" && rm -rf /source

# A new volume takes its owner and mode from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home cipherrig \
    && install -d -o cipherrig -g cipherrig -m 0755 /var/lib/cipherrig /var/lib/cipherrig/results
USER 10001
ENV CIPHERRIG_HOME=/var/lib/cipherrig
WORKDIR /var/lib/cipherrig
EXPOSE 8000
ENTRYPOINT ["cipherrig"]
CMD ["--help"]
