AC_PREREQ([2.69])
AC_INIT([zklock], [0.1.0])
AC_CONFIG_SRCDIR([include/zklock.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is missing: install the package pkgconf])])

# ZKL_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([ZKL_MISSING], [AC_MSG_ERROR([$1 is missing: install the package $2])])

# ZKL_OPTIONAL(NAME, MODULE): sets NAME_CFLAGS, NAME_LIBS and the conditional HAVE_NAME.
AC_DEFUN([ZKL_OPTIONAL], [
    PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])
    AM_CONDITIONAL([HAVE_$1], [test "$have_$1" = yes])
])

# ZKL_TRANSPORT(NAME, WANTED, MODULE, DEBIAN-PACKAGE): links MODULE if WANTED is yes, and sets the
# conditional WITH_NAME and the macro WITH_NAME, which is 0 or 1.
AC_DEFUN([ZKL_TRANSPORT], [
    with_$1=0
    AS_IF([test "$2" = yes], [
        PKG_CHECK_MODULES([$1], [$3], [with_$1=1], [ZKL_MISSING([$3, which $1 needs,], [$4])])
        ZOOKEEPER_CFLAGS="$ZOOKEEPER_CFLAGS $$1_CFLAGS" ZOOKEEPER_LIBS="$ZOOKEEPER_LIBS $$1_LIBS"
    ])
    AC_DEFINE_UNQUOTED([WITH_$1], [$with_$1], [Whether $1 is supported.])
    AM_CONDITIONAL([WITH_$1], [test "$2" = yes])
])

AC_ARG_WITH([zookeeper],
    [AS_HELP_STRING([--with-zookeeper=PREFIX], [use the ZooKeeper C client installed in PREFIX])],
    [], [with_zookeeper=yes])
AC_ARG_WITH([openssl],
    [AS_HELP_STRING([--with-openssl], [support TLS @<:@if the ZooKeeper client does@:>@])])
AC_ARG_WITH([bash-completion-dir],
    [AS_HELP_STRING([--with-bash-completion-dir=DIR],
        [where completions go @<:@DATADIR/bash-completion/completions@:>@])],
    [], [with_bash_completion_dir='${datadir}/bash-completion/completions'])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST, such as thread])],
    [], [enable_sanitizers=no])

# Tools

AC_PROG_CC
AM_PROG_AR
LT_INIT
AM_CONDITIONAL([BUILD_STATIC], [test "$enable_static" = yes])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [ZKL_MISSING([pkg-config], [pkgconf])])

# A tarball comes with its manual pages.
AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AS_IF([test -z "$SCDOC" && test ! -f "$srcdir/man/libzklock.3"], [ZKL_MISSING([scdoc], [scdoc])])
AC_SUBST([bashcompletiondir], [$with_bash_completion_dir])

# The ZooKeeper client has no pkg-config file.

ZOOKEEPER_CFLAGS=-DTHREADED
ZOOKEEPER_LIBS=-lzookeeper_mt
AS_CASE([$with_zookeeper],
    [yes], [],
    [/*], [
        # Without this test, a mistyped prefix would quietly select the system's client.
        AS_IF([test ! -f "$with_zookeeper/include/zookeeper/zookeeper.h"],
            [AC_MSG_ERROR([there is no include/zookeeper/zookeeper.h in $with_zookeeper])])
        ZOOKEEPER_CFLAGS="$ZOOKEEPER_CFLAGS -isystem $with_zookeeper/include"
        # The system's client has the same soname, and would be loaded in its place.
        ZOOKEEPER_LIBS="-L$with_zookeeper/lib -Wl,-rpath,$with_zookeeper/lib $ZOOKEEPER_LIBS"
    ],
    [AC_MSG_ERROR([--with-zookeeper needs an absolute path, not '$with_zookeeper'])])

saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$ZOOKEEPER_CFLAGS $CPPFLAGS" LIBS="$ZOOKEEPER_LIBS $LIBS"

AC_CHECK_HEADER([zookeeper/zookeeper.h], [],
    [ZKL_MISSING([the ZooKeeper C client], [libzookeeper-mt-dev])])
AC_CHECK_FUNC([zoo_set_servers_resolution_delay], [],
    [ZKL_MISSING([version 3.7 or later of the ZooKeeper C client], [libzookeeper-mt-dev])])

# The library does its own TLS, but by default links with nothing that the client does not.
AC_CHECK_FUNC([zookeeper_init_ssl])
AC_CHECK_FUNC([zookeeper_init_sasl])
: "${with_openssl=$ac_cv_func_zookeeper_init_ssl}"
ZKL_TRANSPORT([TLS], [$with_openssl], [openssl >= 3], [libssl-dev])
ZKL_TRANSPORT([SASL], [$ac_cv_func_zookeeper_init_sasl], [libsasl2], [libsasl2-dev])

CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_SUBST([ZOOKEEPER_CFLAGS])
AC_SUBST([ZOOKEEPER_LIBS])

# The library takes only macros from these, and links with neither.
AC_CHECK_HEADER([uthash.h], [], [ZKL_MISSING([uthash.h], [uthash-dev])])
AC_CHECK_HEADER([bsd/sys/tree.h], [], [ZKL_MISSING([bsd/sys/tree.h], [libbsd-dev])])

PKG_CHECK_MODULES([JANSSON], [jansson], [],
    [ZKL_MISSING([Jansson, which the command uses,], [libjansson-dev])])

# Only the tests need Check, so make complains when it comes to compile one.
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [
    have_check=no
    CHECK_CFLAGS='$(error Check is missing: install the package check, and configure again)'
])

# For examples and benchmarks.
ZKL_OPTIONAL([LIBUV], [libuv])
ZKL_OPTIONAL([SQLITE], [sqlite3])
ZKL_OPTIONAL([HIREDIS], [hiredis])

# These come last, so that the tests above run without them.

AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no], [
    CFLAGS="$CFLAGS -fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [],
        [AC_MSG_ERROR([$CC cannot link with -fsanitize=$enable_sanitizers (clang needs the package libclang-rt-dev)])])
])

AC_CONFIG_FILES([Makefile lib/zklock.pc])
AC_OUTPUT

cat <<END

zklock $PACKAGE_VERSION will install in $prefix
  TLS                 $with_openssl	(if the ZooKeeper client has it, or --with-openssl)
  SASL                $ac_cv_func_zookeeper_init_sasl	(if the ZooKeeper client has it)
  tests               $have_check	(check)
  libuv example       $have_LIBUV	(libuv1-dev)
  SQLite example      $have_SQLITE	(libsqlite3-dev)
  Redis benchmark     $have_HIREDIS	(libhiredis-dev)
END
