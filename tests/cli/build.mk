TESTS += tests/cli/run
EXTRA_DIST += \
	tests/cli/harness.py \
	tests/cli/run \
	tests/cli/speed \
	tests/cli/test_containment.py \
	tests/cli/test_flock.py \
	tests/cli/test_mistakes.py \
	tests/cli/test_nesting.py \
	tests/cli/test_once.py \
	tests/cli/test_recipes.py \
	tests/cli/test_running.py \
	tests/cli/test_status.py \
	tests/cli/test_terminal.py \
	tests/cli/wire.py

# Without an -rpath, libtool would make no shared object.
check_LTLIBRARIES += tests/cli/skew.la
tests_cli_skew_la_SOURCES = tests/cli/skew.c
tests_cli_skew_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

.PHONY: bench-command
bench-command: zklock$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(top_srcdir)/scripts/with-zookeeper $(top_srcdir)/tests/cli/speed
