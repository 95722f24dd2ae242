# shellcheck shell=bash
# What the tests of an installation share. Each works in a scratch directory, outside the checkout.

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
source "$here/../../scripts/common.sh"

# The make that started the test has nothing to say to the ones that the test starts.
unset MAKEFLAGS MAKELEVEL MFLAGS

scratch=$(mktemp --directory --tmpdir zklock-package.XXXXXX)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*"
    exit 0
}

# Unpacks the tarball $1 as ./source.
unpack() {
    mkdir source
    tar --extract --file "$1" --directory source --strip-components 1
}

# Uses the installation under the prefix $1, as its owner would.
use_prefix() {
    PATH=$1/bin:$PATH PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib \
        "$here/use-installation" "$1"
}
