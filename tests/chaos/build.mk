EXTRA_PROGRAMS += tests/chaos/worker
tests_chaos_worker_LDADD = libzklock.la
tests_chaos_worker_LDFLAGS = -no-install
CLEANFILES += tests/chaos/worker

TESTS += tests/chaos/test_checker.py

EXTRA_DIST += \
	tests/chaos/checker.py \
	tests/chaos/compose.yaml \
	tests/chaos/ensemble.py \
	tests/chaos/fleet.py \
	tests/chaos/history.py \
	tests/chaos/random_faults.py \
	tests/chaos/ride_out.py \
	tests/chaos/run \
	tests/chaos/store.py \
	tests/chaos/test_checker.py \
	tests/chaos/told_first.py \
	tests/chaos/witness.py

# Nine faults are one of each kind.
CHAOS_FAULTS = 9
CHAOS_SEED = 1
CHAOS_ROUNDS = 1

chaos_run = ZKLOCK_CHAOS_WORKER='$(abs_top_builddir)/tests/chaos/worker' \
	$(top_srcdir)/tests/chaos/run
chaos_targets = check-chaos-faults check-chaos-told-first check-chaos-ride-out

.PHONY: check-chaos $(chaos_targets)
check-chaos: $(chaos_targets)
$(chaos_targets): docker-image tests/chaos/worker

# Each restart begins a new log, of 64 MB by default, and replays all since the last snapshot.
check-chaos-faults:
	ZOOKEEPER_TICK=500 ZOOKEEPER_CONFIG='initLimit=20 preAllocSize=1024 snapCount=5000' \
	    $(chaos_run) $(top_srcdir)/tests/chaos/random_faults.py \
	    --faults $(CHAOS_FAULTS) --seed $(CHAOS_SEED)

check-chaos-told-first:
	$(chaos_run) $(top_srcdir)/tests/chaos/told_first.py --rounds $(CHAOS_ROUNDS)

check-chaos-ride-out:
	$(chaos_run) $(top_srcdir)/tests/chaos/ride_out.py
