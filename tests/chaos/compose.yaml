# Lets the chaos tests set firewall rules inside the servers' own network namespaces.
services:
  zk1: {cap_add: [NET_ADMIN]}
  zk2: {cap_add: [NET_ADMIN]}
  zk3: {cap_add: [NET_ADMIN]}
