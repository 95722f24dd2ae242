check_PROGRAMS += tests/unit/core
TESTS += tests/unit/core
tests_unit_core_SOURCES = \
	tests/unit/lease.c \
	tests/unit/main.c \
	tests/unit/parsers.c \
	tests/unit/protocol.c \
	tests/unit/script.c \
	tests/unit/script.h \
	tests/unit/suites.h
tests_unit_core_CPPFLAGS = $(LIB_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_core_LDADD = libcore.la $(CHECK_LIBS)
