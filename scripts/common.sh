# shellcheck shell=bash
# shellcheck disable=SC2034 # The variables are for the scripts that source this file.
# What the scripts that build the tree share.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

build_packages=(
    autoconf automake gcc libc6-dev libtool make pkgconf scdoc
    libbsd-dev libjansson-dev libzookeeper-mt-dev uthash-dev
    zookeeper
)
test_packages=("${build_packages[@]}" check libsqlite3-dev libuv1-dev procps python3 sqlite3)

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1 </dev/null) || status=$?
    ((status == 0)) || echo "$output" >&2
    return "$status"
}

# Configures the build directory $1 with the options that follow.
configure_in() {
    local directory=$1
    shift
    [[ -x $root/configure ]] || quietly autoreconf --install "$root"
    mkdir -p "$directory"
    (cd "$directory" && quietly "$(realpath --relative-to=. "$root")/configure" "$@")
}

# Installs the missing ones of the packages given, and builds in ./build. A directory that is
# configured already keeps its options, and looks again for libraries if packages have changed.
build_with_packages() {
    "$root/scripts/install-packages" "$@"
    if [[ ! -f $root/build/Makefile ]]; then
        echo "Building in $root/build" >&2
        configure_in "$root/build"
    elif [[ /var/lib/dpkg/status -nt $root/build/config.status ]]; then
        (cd "$root/build" && quietly ./config.status --recheck)
    fi
    quietly make -C "$root/build" -j "$(nproc)"
}

# Runs the tests of the build directory $1 against one server, with make's arguments that follow.
# They mostly wait, so more of them run at once than there are cores.
run_tests() {
    local directory=$1 status=0
    shift
    quietly make -C "$directory" -j "$(nproc)" check TESTS=
    find "$directory" -name '*.trs' -delete
    "$root/scripts/with-zookeeper" --tick 100 \
        make -C "$directory" --silent -j "$((2 * $(nproc)))" check "$@" || status=$?
    show_results "$directory"
    name_failures "$directory"
    return "$status"
}

# Automake counts programs. Each program's own totals, and what it says of failures, are in its log.
show_results() {
    local result log
    while read -r result; do
        log=${result%.trs}.log
        echo "--- ${log#"$root"/}"
        if grep -qE '^:global-test-result: (PASS|SKIP)' "$result"; then
            head --lines -1 "$log" | tail --lines 1
        else
            grep -v '^ok ' "$log" | tail --lines 200
        fi
    done < <(find "$1" -name '*.trs' | sort)
}

# Names what failed in the build directory $1. It comes last, since long output may lose its start.
name_failures() {
    local result
    while read -r result; do
        echo "FAILED: ${result%.trs}.log"
        grep -A 1 --no-group-separator '^FAIL ' "${result%.trs}.log" | sed -n 1,40p || true
    done < <(grep -rlE --include '*.trs' '^:global-test-result: (FAIL|ERROR)' "$1" | sort)
}
