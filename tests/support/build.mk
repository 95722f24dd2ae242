support_sources = \
	tests/support/actor.c \
	tests/support/actor.h \
	tests/support/crowd.c \
	tests/support/crowd.h \
	tests/support/fixture.c \
	tests/support/fixture.h \
	tests/support/inspector.c \
	tests/support/inspector.h \
	tests/support/journal.c \
	tests/support/journal.h \
	tests/support/kinds.c \
	tests/support/kinds.h \
	tests/support/process.c \
	tests/support/process.h \
	tests/support/proxy.c \
	tests/support/proxy.h \
	tests/support/referee.c \
	tests/support/referee.h \
	tests/support/relay.c \
	tests/support/relay.h \
	tests/support/resolver.c \
	tests/support/resolver.h \
	tests/support/runner.c \
	tests/support/server.c \
	tests/support/server.h \
	tests/support/support.h \
	tests/support/test.c \
	tests/support/test.h \
	tests/support/wire.c \
	tests/support/wire.h

support_cppflags = $(AM_CPPFLAGS) -I$(top_srcdir)/tests/support $(CHECK_CFLAGS) \
	$(ZOOKEEPER_CFLAGS) -DSCRIPTS='"$(abs_top_srcdir)/scripts"'
support_libs = $(CHECK_LIBS) $(ZOOKEEPER_LIBS) -ldl
