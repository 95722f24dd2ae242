check_PROGRAMS += tests/sim/simulate
TESTS += tests/sim/simulate
tests_sim_simulate_SOURCES = \
	tests/sim/checker.c \
	tests/sim/checker.h \
	tests/sim/client.c \
	tests/sim/client.h \
	tests/sim/ensemble.c \
	tests/sim/ensemble.h \
	tests/sim/faults.c \
	tests/sim/faults.h \
	tests/sim/simulate.c \
	tests/sim/tree.c \
	tests/sim/tree.h \
	tests/sim/workload.c \
	tests/sim/workload.h \
	tests/sim/world.c \
	tests/sim/world.h
tests_sim_simulate_CPPFLAGS = $(LIB_CPPFLAGS)
tests_sim_simulate_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
tests_sim_simulate_LDADD = libcore.la
EXTRA_DIST += tests/sim/mutants

.PHONY: check-mutants
check-mutants:
	CC='$(CC)' $(top_srcdir)/tests/sim/mutants
