# The examples, and a test that runs each of them.

check_PROGRAMS += examples/flash-sale examples/leader examples/scheduled-task
examples_flash_sale_LDADD = libzklock.la
examples_leader_LDADD = libzklock.la
examples_scheduled_task_LDADD = libzklock.la
TESTS += tests/examples/flash-sale.sh tests/examples/leader.sh tests/examples/scheduled-task.sh

if HAVE_LIBUV
check_PROGRAMS += examples/event-loop
examples_event_loop_CFLAGS = $(AM_CFLAGS) $(LIBUV_CFLAGS)
examples_event_loop_LDADD = libzklock.la $(LIBUV_LIBS)
TESTS += tests/examples/event-loop.sh
endif

if HAVE_SQLITE
check_PROGRAMS += examples/withdraw
examples_withdraw_CFLAGS = $(AM_CFLAGS) $(SQLITE_CFLAGS)
examples_withdraw_LDADD = libzklock.la $(SQLITE_LIBS)
TESTS += tests/examples/withdraw.sh
endif

EXTRA_DIST += \
	examples/README.md \
	tests/examples/common.sh \
	tests/examples/event-loop.sh \
	tests/examples/flash-sale.sh \
	tests/examples/leader.sh \
	tests/examples/scheduled-task.sh \
	tests/examples/withdraw.sh
