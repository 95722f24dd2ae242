zklock(1)

# NAME

zklock - run a command under a lock in ZooKeeper

# SYNOPSIS

*zklock* [_options_] _/path_ _command_ [_argument_...]++
*zklock* [_options_] _/path_ *-c* _string_++
*zklock once* [_options_] *--every* _duration_ | *--key* _text_ _/path_ _command_ [_argument_...]++
*zklock status* [*-r*] [*--json* | *--prometheus*] [*--watch*] _/path_++
*zklock break* [*-w* _duration_] [*--token* _number_ [*--force*]] _/path_

# DESCRIPTION

*zklock* is *flock*(1) for a fleet. It takes the lock at _/path_, runs the
command, and releases the lock. If the lock is about to be lost, the command and
all its descendants get TERM and then KILL, in time to be gone before anyone
else can have it. *-c*, or *--command*, runs _string_ with *$SHELL -c*.

*zklock once* runs the command on only one of the hosts that ask, once for each
period or key. The others exit 0.

*zklock status* lists the holders and waiters of a lock, in order.

*zklock break* asks the holders to let go, and reports whether they did.

Options end at the path, and a *--* may follow it. A _duration_ is 6, 0.5,
500ms, 10s, 5m, 1h30m or 1d.

# OPTIONS

## Taking the lock

*-x*, *-e*, *--exclusive*
	One holder. This is the default.

*-s*, *--shared*
	Many holders, but none beside an exclusive one. The queue is fair.

*--permits* _number_
	A semaphore. Everyone on the path must give the same number.

*-n*, *--nb*, *--nonblock*
	Fail if the lock is busy.

*-w*, *--wait*, *--timeout* _duration_
	Fail if it stays busy that long. *-w 0* is *-n*.

*-E*, *--conflict-exit-code* _number_
	The status for busy, from 0 to 255. The default is 1.

*-o*, *--close*
	Release when the command exits. Otherwise *zklock* still returns then, but
	descendants that have kept an inherited descriptor keep the lock.

*--max-hold* _duration_
	Stop the job after this long.

*--grace* _duration_
	The time from TERM to KILL: an eighth of the session timeout by default, and
	a quarter at most.

*--reenter*
	If an enclosing *zklock* holds this path, run under its lock and token.
	Without this, such a call fails at once. Shared never becomes exclusive.

*--label* _text_
	Shown by *status*. The command and its arguments are never published.

*--dialect* _name_
	Whose node names to use: curator (the default), curator-rw, curator-latch or
	kazoo.

*--verbose*
	Report the wait and the start. A wait on a terminal always shows the holder
	and the place in the queue.

flock's *-F*, *-u* and descriptor form are refused, since something has to keep
the session alive.

## Reaching ZooKeeper

*--servers* _host_[:_port_],...[/_chroot_]
	There is no default.

*--auth-file* _file_
	Credentials and TLS; see *FILES*.

*--session-timeout* _duration_
	30s by default; the servers may change it. A dead holder blocks the lock this
	long, and a job rides out an outage of a third of it.

*--connect-timeout* _duration_
	How long to try to reach ZooKeeper: 10s by default.

## once

*--every* _duration_
	Once for each period, found by rounding this host's clock. Two starts less
	than half a period apart count as one. A clock that is far from ZooKeeper's
	is refused.

*--offset* _duration_
	Where periods are centred, counted from 1970 in UTC. Give the schedule's
	usual time, such as 11h for a daily job at noon in Berlin.

*--key* _text_
	Once for each key.

*--retry* _number_
	Let another caller take over a run that failed or died, this many times. By
	default a job runs at most once.

## status

*-r*, *--recursive*
	Also every lock below the path.

*--json*, *--prometheus*
	One array on one line; or gauges for the holders, the waiters, the oldest
	hold and wait, and the last success of *once*.

*--watch*
	Look every second, and print each change.

## break

*--token* _number_
	Only the holder with this token.

*--force*
	Delete its node. If its job still runs, that makes two holders.

*-w* _duration_
	How long to wait for the holders to let go: 15s by default.

## Help

*-h*, *--help*, *-V*, *--version*
	Print a summary or the version.

# SIGNALS

HUP, INT, QUIT, TERM, USR1 and USR2 end a wait, and otherwise go to the command.
After one of the first four, the command's descendants are stopped when it
exits. Ctrl-Z keeps the lock.

*zklock* is two processes, each of which ends the job if the other is killed.
Only the fencing token covers these cases: both are killed at once outside a
cgroup or PID namespace; a process may not be signalled, as under *sudo*(8); the
machine is paused; the work was handed elsewhere, as by *ssh*(1).

# EXIT STATUS

The command's, or 128 plus its signal, if it ran under the lock. Otherwise:

*1*
	The lock is busy (see *-E*). For *break*: a holder did not let go, or none
	has the token.

*64*
	Usage.

*69*
	The command cannot be executed.

*71*
	The system is out of memory, processes or descriptors, or the output cannot
	be written.

*75*
	ZooKeeper is out of reach, and the command never started.

*76*
	The lock was lost or broken.

*77*
	Authentication failed or permission was refused.

*78*
	Bad configuration: servers, auth file, dialect, permits, grace or clock; or a
	path, label or key that is too long.

*124*
	*--max-hold* was reached.

# ENVIRONMENT

*ZKLOCK_SERVERS*, *ZKLOCK_AUTH_FILE*
	Defaults for *--servers* and *--auth-file*.

*ZKLOCK_PATH*, *ZKLOCK_TOKEN*
	Set for the command. The token of an exclusive hold is above that of every
	earlier hold on the path.

# FILES

The auth file has one _name_=_value_ on each line, and # starts a comment line.

*user*, *password*
	Digest authentication. One line _user_:_password_ does the same.

*sasl*
	A mechanism, such as DIGEST-MD5, to use in place of digest.

*acl*
	An entry for new nodes, such as world:anyone:r or auth::cdrwa. It may be
	repeated. By default they are closed to other identities.

*tls-ca*, *tls-certificate*, *tls-key*, *tls-key-password*
	TLS. Relative names start at the auth file's directory.

# EXAMPLES

```
export ZKLOCK_SERVERS=zk1,zk2,zk3
zklock -w 10m --max-hold 30m /locks/app ./deploy.sh
zklock -s /locks/app ./backup.sh
zklock once --every 1h /jobs/report ./report.sh
zklock status -r /locks
zklock break --token 8412 /locks/app
```

# SEE ALSO

*flock*(1), *libzklock*(3), and command.md and recipes.md in the documentation.
