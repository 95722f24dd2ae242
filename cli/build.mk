bin_PROGRAMS += zklock
zklock_SOURCES = \
	cli/auth_file.c \
	cli/auth_file.h \
	cli/break.c \
	cli/break.h \
	cli/connection.c \
	cli/connection.h \
	cli/duration.c \
	cli/duration.h \
	cli/entry.c \
	cli/entry.h \
	cli/main.c \
	cli/options.c \
	cli/options.h \
	cli/report.c \
	cli/report.h \
	cli/run/admission.c \
	cli/run/front.c \
	cli/run/front.h \
	cli/run/job.c \
	cli/run/job.h \
	cli/run/keeper.c \
	cli/run/keeper.h \
	cli/run/lease.c \
	cli/run/lease.h \
	cli/run/nesting.c \
	cli/run/nesting.h \
	cli/run/reentry.c \
	cli/run/reentry.h \
	cli/run/signals.c \
	cli/run/signals.h \
	cli/run/supervision.c \
	cli/run/tree.c \
	cli/run/tree.h \
	cli/status/json.c \
	cli/status/prometheus.c \
	cli/status/status.c \
	cli/status/status.h \
	cli/status/table.c \
	cli/text.c \
	cli/text.h \
	cli/usage.c \
	cli/usage.h \
	cli/vocabulary.c \
	cli/vocabulary.h
zklock_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/cli $(JANSSON_CFLAGS)
zklock_LDADD = libzklock.la $(JANSSON_LIBS)

man_MANS += man/zklock.1
dist_bashcompletion_DATA = cli/completion/zklock

include tests/cli/build.mk
