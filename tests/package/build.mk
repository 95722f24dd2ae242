tree_tests = \
	tests/package/abi \
	tests/package/architecture \
	tests/package/documents \
	tests/package/installed

TESTS += $(tree_tests)
AM_TESTS_ENVIRONMENT += export CC='$(CC)' CFLAGS='$(CFLAGS)';

EXTRA_DIST += \
	$(tree_tests) \
	tests/package/CMakeLists.txt \
	tests/package/abi.txt \
	tests/package/common.sh \
	tests/package/configuring \
	tests/package/contenders.c \
	tests/package/from-debian \
	tests/package/from-git \
	tests/package/from-tarball \
	tests/package/interface.py \
	tests/package/project.py \
	tests/package/servers \
	tests/package/use-installation

package_tests = $(abs_top_srcdir)/tests/package
tarball = $(abs_top_builddir)/$(distdir).tar.gz
package_checks = $(addprefix check-package-,git debian gcc clang configuring servers)

.PHONY: check-package $(package_checks) record-abi

# Use -j: the checks are independent, and the longest comes first.
check-package: dist
	+$(top_srcdir)/scripts/with-zookeeper --tick 100 $(MAKE) $(AM_MAKEFLAGS) $(package_checks)

# The integration suite is long, and reads nothing of the tree that the other tests do not.
check-package-git: package_check = from-git $(filter-out tests/integration/%,$(TESTS))
check-package-debian: package_check = from-debian $(tarball)
check-package-gcc: package_check = from-tarball $(tarball) gcc g++
check-package-clang: package_check = from-tarball $(tarball) clang clang++ --with-openssl
check-package-configuring: package_check = configuring $(tarball)
check-package-servers: package_check = servers

$(package_checks):
	@$(package_tests)/$(package_check) && echo "PASS: $@"

record-abi: libzklock.la
	$(AM_TESTS_ENVIRONMENT) $(package_tests)/abi --record
