# A ZooKeeper server, a Kerberos one, a compiler, and in /opt/zookeeper the C client with OpenSSL
# and Cyrus SASL, which Debian's binary lacks.
FROM zklock-zookeeper
USER root

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        autoconf automake dpkg-dev gcc libc6-dev libtool make pkgconf procps python3-kazoo \
        libbsd-dev libjansson-dev uthash-dev \
        libsasl2-dev libsasl2-modules libsasl2-modules-gssapi-mit libssl-dev openssl \
        krb5-admin-server krb5-kdc \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

COPY build-client /usr/local/bin/
RUN build-client /opt/zookeeper

USER zookeeper
