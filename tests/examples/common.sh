# shellcheck shell=bash
# Gives an example's test a server, a chroot and a directory of its own, and ends what it starts.
set -euo pipefail

servers=${ZKLOCK_TEST_SERVERS:-${ZKLOCK_SERVERS:-}}
[[ $servers ]] || exec "${abs_top_srcdir:?}/scripts/with-zookeeper" --tick 200 "$0"

directory=$(mktemp --directory --tmpdir example.XXXXXXXXXX)
export ZKLOCK_SERVERS=${servers%/}/${directory##*/}
PATH=${abs_top_builddir:?}/examples:$PATH
cd "$directory"

clean_up() {
    jobs -p | xargs --no-run-if-empty kill -KILL 2>/dev/null || true
    tail --verbose --lines 40 ./*.log || true
    rm -rf "$directory"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect WHAT EXPECTED ACTUAL
expect() {
    [[ $2 == "$3" ]] || fail "$1: expected '$2', got '$3'"
}

# await COUNT PATTERN FILE...: waits until that many lines match.
await() {
    local deadline=$((SECONDS + 60))
    until (($(cat "${@:3}" 2>/dev/null | grep --count "$2") >= $1)); do
        ((SECONDS < deadline)) || fail "fewer than $1 lines match '$2' in ${*:3}"
        sleep 0.05
    done
}

# stop PID...: each must take SIGTERM as a request, and end well.
stop() {
    kill -TERM "$@"
    for pid; do
        wait "$pid" || fail "process $pid ended with status $?"
    done
}
