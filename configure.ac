AC_INIT([mpitare], [0.2.0])

# Autoconf clears away core dumps with "rm -f core", which trips over the folder core/.
rm() {
  for rm_word; do
    shift
    test "$rm_word" = core || set -- "$@" "$rm_word"
  done
  command rm "$@"
}

AC_CONFIG_SRCDIR([core/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CPP
AC_CHECK_PROGS([CXX], [c++ g++ clang++])
AC_DEFINE_UNQUOTED([TEST_CC], ["$CC"], [The C compiler, for tests.])
AC_DEFINE_UNQUOTED([TEST_CXX], ["$CXX"], [A C++ compiler for tests, or nothing.])
AC_PROG_AWK
AM_PROG_AR
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
AC_C_BIGENDIAN([AC_MSG_ERROR([recordings are little-endian, and this machine is not])])

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

PKG_CHECK_MODULES([GSL], [gsl])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
PKG_CHECK_MODULES([INIH], [inih])
AC_CHECK_LIB([stdc++], [__cxa_demangle], [:],
  [AC_MSG_ERROR([libstdc++ is needed for the names of C++ functions: install g++])])
MPITARE_OPTIONAL([ZSTD], [libzstd], [compressed recordings])
MPITARE_OPTIONAL([LIBDW], [libdw], [source lines for call sites])
MPITARE_OPTIONAL([OTF2], [otf2 >= 3.0], [reading or writing of OTF2 archives])
MPITARE_OPTIONAL([CUBEX], [libarchive expat zlib], [reading of .cubex profiles])
MPITARE_OPTIONAL([PAPI], [papi], [counters strategy])
MPITARE_OPTIONAL([CRITERION], [criterion], [tests])
AS_IF([test "$have_papi" = yes], [
  AC_DEFINE_UNQUOTED([PAPI_LIBDIR], ["`$PKG_CONFIG --variable=libdir papi`"], [Where PAPI is loaded from.])])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [build only the analysis side])],
  [], [with_mpi=yes])
AS_IF([test "$with_mpi" != no], [
  MPITARE_MPI
  PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
  AC_DEFINE([HAVE_MPI], [1], [The monitors and the driver are built.])
])
AC_DEFINE_UNQUOTED([DEFAULT_MPIEXEC], ["${MPIEXEC:-mpiexec}"], [The launcher that belongs to MPICC.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

# The wrappers need tail calls and inlining, whatever CFLAGS says.
AC_SUBST([WRAPPER_OPTIMIZATION], [-O2])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan, for the tests])])
AS_IF([test "$enable_sanitizers" = yes], [
  CFLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
  WRAPPER_OPTIMIZATION="-O1 -foptimize-sibling-calls"])

AS_IF([test "$with_mpi" != no], [MPITARE_CALL_SITES])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" != no])
AM_CONDITIONAL([HAVE_MPIFC], [test "$with_mpi" != no && test -n "$MPIFC"])

# Even with --silent, libtool remarks on files in different folders that share a name.
AC_CONFIG_COMMANDS([quiet-libtool], [sed -i '/echo "copying selected object files/d' libtool])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
