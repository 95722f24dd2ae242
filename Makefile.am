ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra $(WERROR_CFLAGS)

# Tests find the scripts and the built programs through these, wherever they are run from.
AM_TESTS_ENVIRONMENT = export abs_top_srcdir='$(abs_top_srcdir)' \
	abs_top_builddir='$(abs_top_builddir)';

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
man_MANS =
TESTS =
EXTRA_PROGRAMS =
EXTRA_DIST = LICENSE README.md CHANGELOG.md debian docs
CLEANFILES =

include lib/build.mk
include cli/build.mk
include examples/build.mk
include bench/build.mk
include docker/build.mk
include tests/unit/build.mk
include tests/sim/build.mk
include tests/integration/build.mk
include tests/interop/build.mk
include tests/package/build.mk
include man/build.mk
include scripts/build.mk
