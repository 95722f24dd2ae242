#!/bin/bash
# A leader that is paused past its session steps down, and leads again only in a later term.
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"

last_term() {
    awk '/^leading/ { term = $4 } END { print term }' "$1"
}

leader first >first.log &
first=$!
await 1 '^leading' first.log
leader second >second.log &
second=$!

kill -STOP "$first"
await 1 '^leading' second.log
(($(last_term second.log) > $(last_term first.log))) || fail "the term did not rise"

# It may have been paused between a check and its work, which is what the token is for.
earlier_work=$(grep --count '^leading' first.log)
kill -CONT "$first"
await 1 '^stepped down' first.log
work=$(grep --count '^leading' first.log)
((work <= earlier_work + 1)) || fail "it went on leading after the pause"

stop "$second"
expect "the second's last line" resigned "$(tail --lines 1 second.log)"
await $((work + 1)) '^leading' first.log
(($(last_term first.log) > $(last_term second.log))) || fail "it came back in an old term"
stop "$first"
