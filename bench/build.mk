# Nothing here is built by default. docs/speed.md describes the targets.

EXTRA_PROGRAMS += bench/driver bench/probe bench/relay

# -no-install makes real programs, not libtool's scripts, so that they can be profiled and traced.
bench_driver_SOURCES = \
	bench/client.h \
	bench/common.h \
	bench/drivers/contender.h \
	bench/drivers/floor.c \
	bench/drivers/job.c \
	bench/drivers/job.h \
	bench/drivers/main.c \
	bench/drivers/redis.c \
	bench/drivers/textbook.c \
	bench/drivers/worker.c \
	bench/drivers/worker.h \
	bench/drivers/zklock.c \
	bench/drivers/zklock_callbacks.c \
	bench/drivers/zklock_lock.h
bench_driver_CPPFLAGS = $(AM_CPPFLAGS) $(ZOOKEEPER_CFLAGS) $(bench_hiredis_cflags)
bench_driver_LDADD = libzklock.la $(ZOOKEEPER_LIBS) $(HIREDIS_LIBS)
bench_driver_LDFLAGS = -no-install

if HAVE_HIREDIS
bench_hiredis_cflags = $(HIREDIS_CFLAGS)
else
bench_hiredis_cflags = $(error hiredis is missing: install libhiredis-dev, and configure again)
endif

bench_probe_SOURCES = bench/client.h bench/common.h bench/probe.c
bench_probe_LDADD = libzklock.la
bench_probe_LDFLAGS = -no-install

bench_relay_SOURCES = bench/common.h bench/relay.c

bench_jars = $(patsubst %,/usr/share/java/%.jar, \
	curator-client curator-framework curator-recipes guava slf4j-nop zookeeper)

bench/curator.jar: bench/drivers/CuratorDriver.java
	$(AM_V_GEN)rm -rf $@.d && $(MKDIR_P) $@.d/classes
	$(AM_V_at)printf 'Class-Path: \n' >$@.d/manifest && printf '  %s\n' $(bench_jars) >>$@.d/manifest
	$(AM_V_at)javac -d $@.d/classes -cp "$$(printf %s: $(bench_jars))" $<
	$(AM_V_at)jar -cfme $@ $@.d/manifest CuratorDriver -C $@.d/classes . && rm -r $@.d

bench_programs = bench/driver bench/probe bench/relay bench/curator.jar
CLEANFILES += $(bench_programs)

.PHONY: bench bench-report check-bench

bench: $(bench_programs)
	$(srcdir)/bench/run measure $(BENCH)

bench-report:
	$(srcdir)/bench/run report --docs $(srcdir)/docs $(RESULTS)

check-bench: $(bench_programs)
	BENCH_PROGRAMS=$(abs_builddir)/bench /usr/bin/python3 -B -m unittest discover -v \
		-s $(srcdir)/bench/tests -t $(srcdir)/bench

EXTRA_DIST += \
	bench/drivers/CuratorDriver.java \
	bench/drivers/kazoo_driver.py \
	$(patsubst %,bench/harness/%.py,__init__ chart command costs drivers ledger machine processes \
		publish relay results schedule servers tables workloads) \
	bench/run \
	$(patsubst %,bench/tests/%.py,__init__ test_ledger test_relay test_report test_runs)
