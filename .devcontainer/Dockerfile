# peaklab, installed, for laptops that do not run Linux. Untried in Docker: see docs/install.md.
FROM debian:12

RUN apt-get update && apt-get install --yes --no-install-recommends \
    bash-completion ca-certificates git less make man-db

COPY . /tmp/peaklab
RUN make --directory=/tmp/peaklab --jobs="$(nproc)" extras install && rm -r /tmp/peaklab

RUN useradd --create-home --shell /bin/bash student
USER student
