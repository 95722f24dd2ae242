AC_PREREQ([2.69])
AC_INIT([zklock], [0.1.0])
AC_CONFIG_SRCDIR([include/zklock.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG

AC_CHECK_LIB([zookeeper_mt], [zoo_set_servers_resolution_delay],
    [AC_SUBST([ZOOKEEPER_LIBS], [-lzookeeper_mt])],
    [AC_MSG_ERROR([the ZooKeeper C client 3.7 or later is missing: install libzookeeper-mt-dev])])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([CHECK], [check])

AC_CONFIG_FILES([Makefile lib/zklock.pc])
AC_OUTPUT
