# The library. The core is built apart, since the unit tests and the simulator link it alone.
LIB_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/lib

noinst_LTLIBRARIES += libcore.la
libcore_la_CPPFLAGS = $(LIB_CPPFLAGS)
libcore_la_SOURCES = \
	lib/core/admission.c \
	lib/core/admission.h \
	lib/core/agenda.c \
	lib/core/agenda.h \
	lib/core/claim.c \
	lib/core/claim.h \
	lib/core/ensemble.c \
	lib/core/ensemble.h \
	lib/core/errand.c \
	lib/core/errand.h \
	lib/core/fault.c \
	lib/core/fault.h \
	lib/core/forecast.c \
	lib/core/forecast.h \
	lib/core/gate.c \
	lib/core/gate.h \
	lib/core/habit.c \
	lib/core/habit.h \
	lib/core/hash.h \
	lib/core/heartbeat.c \
	lib/core/heartbeat.h \
	lib/core/instant.h \
	lib/core/lease.c \
	lib/core/lease.h \
	lib/core/lookout.c \
	lib/core/lookout.h \
	lib/core/message.h \
	lib/core/name.c \
	lib/core/name.h \
	lib/core/parent.c \
	lib/core/parent.h \
	lib/core/path.c \
	lib/core/path.h \
	lib/core/payload.c \
	lib/core/payload.h \
	lib/core/queue.c \
	lib/core/queue.h \
	lib/core/renewal.c \
	lib/core/renewal.h \
	lib/core/session.c \
	lib/core/session.h \
	lib/core/survey.c \
	lib/core/survey.h \
	lib/core/tenure.c \
	lib/core/tenure.h \
	lib/core/terms.c \
	lib/core/terms.h \
	lib/core/text.c \
	lib/core/text.h \
	lib/core/ticket.c \
	lib/core/ticket.h \
	lib/core/view.c \
	lib/core/view.h \
	lib/core/vigil.c \
	lib/core/vigil.h \
	lib/core/watch.c \
	lib/core/watch.h \
	lib/core/wire.c \
	lib/core/wire.h

lib_LTLIBRARIES += libzklock.la
libzklock_la_CPPFLAGS = $(LIB_CPPFLAGS) $(ZOOKEEPER_CFLAGS)
libzklock_la_SOURCES = \
	lib/zk/address.c \
	lib/zk/address.h \
	lib/zk/client_api.h \
	lib/zk/descriptors.c \
	lib/zk/descriptors.h \
	lib/zk/exchange.c \
	lib/zk/handle.c \
	lib/zk/handle.h \
	lib/zk/link.c \
	lib/zk/link.h \
	lib/zk/link_state.h \
	lib/zk/login.h \
	lib/zk/request_id.c \
	lib/zk/request_id.h \
	lib/zk/security.c \
	lib/zk/security.h \
	lib/zk/tls.h \
	lib/zk/transport.c \
	lib/zk/transport.h \
	lib/zk/tunnel.h \
	lib/runtime/alarm.c \
	lib/runtime/alarm.h \
	lib/runtime/call.c \
	lib/runtime/call.h \
	lib/runtime/client.c \
	lib/runtime/client.h \
	lib/runtime/connector.c \
	lib/runtime/connector.h \
	lib/runtime/courier.c \
	lib/runtime/courier.h \
	lib/runtime/error.c \
	lib/runtime/error.h \
	lib/runtime/log.c \
	lib/runtime/log.h \
	lib/runtime/resolver.c \
	lib/runtime/resolver.h \
	lib/runtime/system.c \
	lib/runtime/system.h \
	lib/api/acquire.c \
	lib/api/client.c \
	lib/api/config.c \
	lib/api/config.h \
	lib/api/events.c \
	lib/api/events.h \
	lib/api/eviction.c \
	lib/api/hold.c \
	lib/api/hold.h \
	lib/api/listing.c \
	lib/api/listing.h \
	lib/api/listing_rank.c \
	lib/api/listing_survey.c \
	lib/api/lock.c \
	lib/api/lock.h \
	lib/api/lockset.c \
	lib/api/mutex.c \
	lib/api/observer.c \
	lib/api/once.c \
	lib/api/once_record.c \
	lib/api/once_record.h \
	lib/api/owners.c \
	lib/api/owners.h \
	lib/api/release.c \
	lib/api/result.c \
	lib/api/semaphore.c \
	lib/api/statistics.c \
	lib/api/statistics.h \
	lib/api/stripe.c
if WITH_TLS
libzklock_la_SOURCES += lib/zk/tls.c lib/zk/tunnel.c
endif
if WITH_SASL
libzklock_la_SOURCES += lib/zk/login.c
endif
libzklock_la_LIBADD = libcore.la $(ZOOKEEPER_LIBS)
EXTRA_libzklock_la_DEPENDENCIES = lib/libzklock.sym

# nodelete: a name lookup that hangs may outlive its client, and so a dlclose().
libzklock_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(top_srcdir)/lib/libzklock.sym

include_HEADERS = include/zklock.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/zklock.pc
EXTRA_DIST += lib/libzklock.sym

# A version script does nothing for an archive, whose internal names could clash with a program's.
# So the installed archive is one object, in which only the API is global.
.PHONY: seal-archive
install-exec-hook: seal-archive

if BUILD_STATIC
noinst_DATA = lib/zklock.o
CLEANFILES += lib/zklock.o

lib/zklock.o: libzklock.la
	$(AM_V_GEN)$(CC) -r -nostdlib -o $@.tmp -Wl,--whole-archive .libs/libzklock.a
	$(AM_V_at)$(OBJCOPY) --wildcard --keep-global-symbol='zkl_*' $@.tmp && mv $@.tmp $@

seal-archive: lib/zklock.o
	$(AM_V_at)rm -f '$(DESTDIR)$(libdir)/libzklock.a'
	$(AM_V_at)$(AR) crs '$(DESTDIR)$(libdir)/libzklock.a' lib/zklock.o
	$(AM_V_at)chmod 644 '$(DESTDIR)$(libdir)/libzklock.a'
endif
