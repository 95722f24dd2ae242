# make check-interop: libzklock on the same paths as Curator, kazoo and the Go client.
# INTEROP_FLAGS='-k Semaphore' picks some of the tests.

INTEROP_INTERPRETER = /usr/bin/python3
INTEROP_GOPATH = /usr/share/gocode
INTEROP_JARS = /usr/share/java
interop_classpath = $(INTEROP_JARS)/curator-client.jar:$(INTEROP_JARS)/curator-framework.jar:$(INTEROP_JARS)/curator-recipes.jar:$(INTEROP_JARS)/zookeeper.jar:$(INTEROP_JARS)/zookeeper-recipes-lock.jar:$(INTEROP_JARS)/slf4j-nop.jar
interop_peers = \
	tests/interop/peers/zklock_peer$(EXEEXT) \
	tests/interop/peers/curator_peer.jar \
	tests/interop/peers/go_peer

EXTRA_PROGRAMS += tests/interop/peers/zklock_peer
tests_interop_peers_zklock_peer_LDADD = libzklock.la

tests/interop/peers/curator_peer.jar: tests/interop/peers/CuratorPeer.java
	$(AM_V_GEN)javac -encoding UTF-8 -Xlint:all,-path,-classfile -Werror \
		-cp $(interop_classpath) -d $@.classes $(srcdir)/tests/interop/peers/CuratorPeer.java
	$(AM_V_at)jar cf $@ -C $@.classes . && rm -r $@.classes

tests/interop/peers/go_peer: tests/interop/peers/go_peer.go
	$(AM_V_GEN)GO111MODULE=off GOPATH=$(INTEROP_GOPATH) CGO_ENABLED=0 \
		go build -o $@ $(srcdir)/tests/interop/peers/go_peer.go

.PHONY: check-interop
check-interop: $(interop_peers) zklock$(EXEEXT)
	INTEROP_COMMAND=$(abs_builddir)/zklock$(EXEEXT) \
	INTEROP_BUILD=$(abs_builddir)/tests/interop/peers INTEROP_CLASSPATH=$(interop_classpath) \
		$(srcdir)/scripts/with-zookeeper $(INTEROP_INTERPRETER) -B -m unittest discover \
		--start-directory $(srcdir)/tests/interop $(INTEROP_FLAGS)

CLEANFILES += $(interop_peers)
EXTRA_DIST += \
	tests/interop/case.py \
	tests/interop/checker.py \
	tests/interop/driver.py \
	tests/interop/peers/CuratorPeer.java \
	tests/interop/peers/go_peer.go \
	tests/interop/peers/kazoo_peer.py \
	tests/interop/test_checker.py \
	tests/interop/test_command.py \
	tests/interop/test_dialect.py \
	tests/interop/test_election.py \
	tests/interop/test_limits.py \
	tests/interop/test_mutex.py \
	tests/interop/test_read_write.py \
	tests/interop/test_revocation.py \
	tests/interop/test_semaphore.py
