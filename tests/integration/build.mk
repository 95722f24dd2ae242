include tests/support/build.mk
include tests/fuzz/build.mk

# One program, so that its runner can fill the time that most of these tests spend waiting.
check_PROGRAMS += tests/integration/suite
TESTS += tests/integration/suite

tests_integration_suite_SOURCES = $(support_sources) \
	tests/integration/client/access.c \
	tests/integration/client/allocation.c \
	tests/integration/client/callbacks.c \
	tests/integration/client/checkers.c \
	tests/integration/client/connect_strings.c \
	tests/integration/client/guest.c \
	tests/integration/client/input.c \
	tests/integration/client/null_arguments.c \
	tests/integration/client/reporting.c \
	tests/integration/contract/acquiring.c \
	tests/integration/contract/asynchronous.c \
	tests/integration/contract/closing.c \
	tests/integration/contract/interference.c \
	tests/integration/contract/order.c \
	tests/integration/contract/wire.c \
	tests/integration/faults/expiry.c \
	tests/integration/faults/lost_frames.c \
	tests/integration/faults/outages.c \
	tests/integration/faults/sweep.c \
	tests/integration/long_run/addresses.c \
	tests/integration/long_run/request_ids.c \
	tests/integration/long_run/sequence.c \
	tests/integration/long_run/soak.c \
	tests/integration/onlookers/eviction.c \
	tests/integration/onlookers/listing.c \
	tests/integration/onlookers/once.c \
	tests/integration/recipes/dialects.c \
	tests/integration/recipes/election.c \
	tests/integration/recipes/lock_set.c \
	tests/integration/recipes/read_write.c \
	tests/integration/recipes/reentrant.c \
	tests/integration/recipes/semaphore.c \
	tests/integration/recipes/stripes.c
tests_integration_suite_CPPFLAGS = $(support_cppflags)
# Tests make these calls fail or lie. --wrap reaches only the code that is linked statically.
tests_integration_suite_LDFLAGS = -static -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc \
	-Wl,--wrap=strdup,--wrap=strndup,--wrap=pthread_create,--wrap=clock_gettime
tests_integration_suite_LDADD = libzklock.la $(support_libs)

.PHONY: check-integration check-soak

# ONLY selects tests by a part of their names, as in ONLY=faults/expiry.
check-integration: tests/integration/suite$(EXEEXT)
	tests/integration/suite $(ONLY)

check-soak: tests/integration/suite$(EXEEXT)
	ZKLOCK_TEST_SOAK=1 tests/integration/suite soak/cycles soak/reconnects soak/timeouts
