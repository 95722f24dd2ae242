#!/bin/bash
# Of three instances, one runs each period's task, and it goes on when only one is left.
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"

instances=()
for instance in 1 2 3; do
    scheduled-task 1 >"instance-$instance.log" &
    instances+=($!)
done
for instance in 1 2 3; do
    await 2 . "instance-$instance.log"
done
await 2 '^sent' instance-*.log
await 2 '^left' instance-*.log

stop "${instances[@]:0:2}"
await $(($(grep --count '^sent' instance-3.log) + 1)) '^sent' instance-3.log
stop "${instances[2]}"

expect "reports sent twice" "" "$(grep --no-filename '^sent' instance-*.log | sort | uniq --repeated)"
