#!/bin/bash
# Three processes of eight threads sell each unit exactly once.
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"

items=(phone console 'rubber duck')
for item in "${items[@]}"; do
    echo 150 >"$item"
    seq --format "sold $item number %g" 150
done | sort >expected

sellers=()
for seller in 1 2 3; do
    flash-sale "${items[@]}" >"seller-$seller.log" &
    sellers+=($!)
done
for seller in "${sellers[@]}"; do
    wait "$seller" || fail "a seller ended with status $?"
done

sort seller-*.log | diff expected - || fail "units were sold twice, or not at all"
for item in "${items[@]}"; do
    read -r stock <"$item"
    expect "stock of $item" 0 "$stock"
done
