#!/bin/bash
# Withdrawals never overdraw, and the store refuses the late write of a paused holder.
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"

sql() {
    sqlite3 -cmd '.timeout 60000' bank.db "$1"
}

sql "CREATE TABLE accounts (name TEXT PRIMARY KEY, balance INT, fence INT);
     INSERT INTO accounts VALUES ('alice', 100, 0), ('bob / 🙂', 100, 0)"

for _ in {1..6}; do
    withdraw bank.db 'bob / 🙂' 30 <<<y >>crowd.log 2>&1 &
done
wait
expect "balance after six tries to take 30" 10 "$(sql "SELECT balance FROM accounts WHERE rowid = 2")"
expect "withdrawals turned down" 3 "$(grep --count 'has only 10' crowd.log)"

mkfifo late.answer next.answer
exec {late_answer}<>late.answer {next_answer}<>next.answer
withdraw bank.db alice 80 <late.answer >late.log 2>&1 &
late=$!
await 1 'Take 80 of 100' late.log
kill -STOP "$late"

# The late write comes at the worst time: after the next holder's read, and before its write.
withdraw bank.db alice 70 <next.answer >next.log 2>&1 &
next=$!
await 1 'Take 70 of 100' next.log
echo y >&"$late_answer"
kill -CONT "$late"
if wait "$late"; then
    fail "the paused holder was paid"
fi
await 1 'refused: alice has a newer holder' late.log

echo y >&"$next_answer"
wait "$next" || fail "the next holder was not paid"
expect "balance" 30 "$(sql "SELECT balance FROM accounts WHERE name = 'alice'")"
