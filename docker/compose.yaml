# A three-server ensemble for development and tests, at 127.0.0.1:2181, :2182 and :2183.
# ZOOKEEPER_PORT_1 to _3 move the ports; set but empty, they let Docker choose.

x-environment: &environment
  ZOOKEEPER_MEMBERS: zk1 zk2 zk3
  ZOOKEEPER_TICK: ${ZOOKEEPER_TICK:-2000}
  ZOOKEEPER_CONFIG: ${ZOOKEEPER_CONFIG:-}

x-server: &server
  image: zklock-zookeeper
  init: true
  # The name of a member that is down should fail at once, without a question to the outside.
  dns: 127.0.0.1
  healthcheck:
    test: [CMD, serving]
    interval: 2s
    timeout: 5s
    retries: 3
    start_period: 2m

services:
  zk1:
    <<: *server
    build:
      context: .
      args:
        BASE_IMAGE: ${ZKLOCK_BASE_IMAGE:-debian:bookworm-slim}
    environment:
      <<: *environment
      ZOOKEEPER_ID: 1
    ports: ["127.0.0.1:${ZOOKEEPER_PORT_1-2181}:2181"]
  zk2:
    <<: *server
    environment:
      <<: *environment
      ZOOKEEPER_ID: 2
    ports: ["127.0.0.1:${ZOOKEEPER_PORT_2-2182}:2181"]
  zk3:
    <<: *server
    environment:
      <<: *environment
      ZOOKEEPER_ID: 3
    ports: ["127.0.0.1:${ZOOKEEPER_PORT_3-2183}:2181"]
