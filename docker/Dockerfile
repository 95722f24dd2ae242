# One ZooKeeper server, from Debian's package. docker/start-server lists its settings.
ARG BASE_IMAGE=debian:bookworm-slim
FROM $BASE_IMAGE

# iptables lets the chaos tests cut this server's links. Java's installer needs the man directory.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        default-jre-headless iptables libzookeeper-java \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && useradd --system --create-home --home-dir /data zookeeper

COPY start-server serving /usr/local/bin/

USER zookeeper
VOLUME /data
EXPOSE 2181
CMD ["start-server"]
