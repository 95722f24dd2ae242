#!/bin/bash
# Jobs with one key take turns across two services, and a job that waits holds up no other.
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"

# request SERVICE KEY
request() {
    printf %s "$2" >"/dev/udp/127.0.0.1/${ports[$1]}"
}

services=()
for count in 1 2; do
    event-loop >>jobs.log &
    services+=($!)
    await "$count" '^port' jobs.log
done
mapfile -t ports < <(awk '/^port/ { print $2 }' jobs.log)

for _ in {1..5}; do
    request 0 order-1
    request 1 order-1
done
await 10 commits jobs.log
awk '/begins/ { if (holder || $2 <= last) exit 1; holder = last = $2 }
     /commits/ { if ($2 != holder) exit 1; holder = 0 }' jobs.log ||
    fail "jobs overlapped, or their tokens did not rise"

# The first service stalls with jobs in the queue, which keep the second's job 6 waiting.
for _ in {1..20}; do
    request 0 order-1
done
await 11 begins jobs.log
kill -STOP "${services[0]}"
earlier=$(grep --count 'commits job 7$' jobs.log || true)
request 1 order-1
request 1 order-2
await $((earlier + 1)) 'commits job 7$' jobs.log
kill -CONT "${services[0]}"

await 32 commits jobs.log
stop "${services[@]}"
