check_PROGRAMS += tests/secure/support_test
tests_secure_support_test_LDADD = libzklock.la
TESTS += tests/secure/support_test

EXTRA_PROGRAMS += tests/secure/exercise
tests_secure_exercise_LDADD = libzklock.la
CLEANFILES += tests/secure/exercise

EXTRA_DIST += \
	tests/secure/Dockerfile \
	tests/secure/authority.py \
	tests/secure/build-client \
	tests/secure/run \
	tests/secure/stage.py \
	tests/secure/test_access.py \
	tests/secure/test_sasl.py \
	tests/secure/test_tls.py

# Arguments for unittest, such as -v test_tls.Distrust.
SECURE_TESTS =
SECURE_SANITIZERS = address,undefined

# The container builds from a copy of the sources, and has no network but its own loopback.
.PHONY: check-secure
check-secure: docker-image
	docker build --quiet --tag zklock-secure $(top_srcdir)/tests/secure
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=secure-source
	docker run --rm --init --network none --env SANITIZERS=$(SECURE_SANITIZERS) \
	    --volume '$(abs_top_builddir)/secure-source:/source:ro' \
	    zklock-secure /source/tests/secure/run /source $(SECURE_TESTS)

# The TLS tests alone, on this host, for a build that was configured --with-openssl.
.PHONY: check-tls
check-tls: zklock tests/secure/exercise
	cd $(top_srcdir)/tests/secure && abs_top_builddir='$(abs_top_builddir)' \
	    TSAN_OPTIONS="suppressions='$(abs_top_srcdir)/scripts/thread.supp'" \
	    /usr/bin/python3 -B -W ignore::ResourceWarning -m unittest test_tls

clean-local: clean-secure-source
.PHONY: clean-secure-source
clean-secure-source:
	rm -rf secure-source
