# MPITARE_MPI: find the MPI compiler, its flags and binary interface, and the launcher and Fortran
# compiler that belong to it. The analysis side must not link MPI, so CC stays the plain compiler
# and only the MPI side gets MPI_CPPFLAGS and MPI_LIBS.
AC_DEFUN([MPITARE_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper, for the tests])
AC_ARG_VAR([MPIEXEC], [MPI launcher])
AC_ARG_VAR([MPI_CPPFLAGS], [flags that find mpi.h, where MPICC -show does not tell])
AC_ARG_VAR([MPI_LIBS], [flags that link MPI, where MPICC -show does not tell])

AC_CHECK_PROGS([MPICC], [mpicc.mpich mpicc])
mpi_compiler=`command -v "$MPICC"` ||
  AC_MSG_ERROR([no MPI compiler${MPICC:+ named $MPICC}: set MPICC, or pass --without-mpi to build only the analysis])

if test -z "$MPI_CPPFLAGS$MPI_LIBS"; then
  mpi_flags=`"$mpi_compiler" -show 2>/dev/null |
    $SHELL "$srcdir/m4/mpi-flags.sh" "$PWD/mpi-paths" "$cross_compiling"`
  MPI_CPPFLAGS=`AS_ECHO(["$mpi_flags"]) | sed -n 1p`
  MPI_LIBS=`AS_ECHO(["$mpi_flags"]) | sed -n 2p`
fi

# mpi_sibling NAME...: the first that stands beside the compiler, with the compiler's suffix.
mpi_sibling() {
  for name; do
    sibling=`dirname "$mpi_compiler"`/`basename "$mpi_compiler" | sed "s/mpi.*c[[cx]]/$name/"`
    if test "$sibling" != "$mpi_compiler" && test -x "$sibling"; then
      echo "$sibling"
      return
    fi
  done
}
AC_MSG_CHECKING([for the launcher of $MPICC])
: "${MPIEXEC:=`mpi_sibling mpiexec mpirun`}"
test -n "$MPIEXEC" || MPIEXEC=`dirname "$mpi_compiler"`/mpiexec
test -x "$MPIEXEC" || test "$ac_env_MPIEXEC_set" = set || MPIEXEC=mpiexec
AC_MSG_RESULT([$MPIEXEC])
# make MPIEXEC=... chooses for one run, and must not change what is installed.
AC_SUBST([CONFIGURED_MPIEXEC], [$MPIEXEC])
AC_MSG_CHECKING([for the Fortran compiler of $MPICC])
: "${MPIFC:=`mpi_sibling mpifort mpif90`}"
printf 'program p\n  use mpi_f08\nend program\n' >conftest.f90
test -n "$MPIFC" && $MPIFC -o conftest conftest.f90 >&AS_MESSAGE_LOG_FD 2>&1 || MPIFC=
rm -f conftest conftest.f90
AC_MSG_RESULT([${MPIFC:-none}])

saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
AC_MSG_CHECKING([whether an MPI 3 program links])
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Request r; return PMPI_Ibarrier(MPI_COMM_WORLD, &r);]])],
  [AC_MSG_RESULT([yes])
   MPI_LIBRARY=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *\(lib.*mpi.*\)/\1/p' | grep -v 'fort\|cxx' | sed 1q`],
  [AC_MSG_ERROR([it does not: see config.log, and set MPICC, or MPI_CPPFLAGS and MPI_LIBS])])
AC_CHECK_MEMBERS([MPI_Status.count_hi_and_cancelled], [], [], [[#include <mpi.h>]])
MPITARE_MPI_INTERFACE
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
])

# MPITARE_MPI_INTERFACE: one of the names in core/base/interfaces.c, and the library in words.
AC_DEFUN([MPITARE_MPI_INTERFACE], [
AC_MSG_CHECKING([for MPI's binary interface])
cat >conftest.c <<'END'
#include <mpi.h>
#if MPI_ABI_VERSION > 0
mpitare: abi the standard ABI MPI_ABI_VERSION . MPI_ABI_SUBVERSION
#elif defined OMPI_MAJOR_VERSION
mpitare: openmpi Open MPI OMPI_MAJOR_VERSION . OMPI_MINOR_VERSION . OMPI_RELEASE_VERSION
#elif defined I_MPI_VERSION
mpitare: mpich Intel MPI I_MPI_VERSION
#elif defined MPICH_VERSION
mpitare: mpich "MPICH" MPICH_VERSION
#else
mpitare: other an MPI MPI_VERSION . MPI_SUBVERSION
#endif
END
mpi_words=`$CPP -P $CPPFLAGS conftest.c 2>&AS_MESSAGE_LOG_FD | sed -n 's/ \. /./g; s/"//g; s/^mpitare: //p'`
rm -f conftest.c
MPI_INTERFACE=${mpi_words%% *} MPI_DESCRIPTION=${mpi_words@%:@* }
test -n "$MPI_INTERFACE" || AC_MSG_ERROR([$CPP cannot read mpi.h: see config.log])
AC_MSG_RESULT([$MPI_INTERFACE ($MPI_DESCRIPTION)])
AC_SUBST([MPI_INTERFACE])
AC_SUBST([MPI_DESCRIPTION])
AC_SUBST([MPI_LIBRARY])
AC_DEFINE_UNQUOTED([MPI_INTERFACE], ["$MPI_INTERFACE"], [MPI's binary interface.])
AC_DEFINE_UNQUOTED([MPI_DESCRIPTION], ["$MPI_DESCRIPTION"], [The MPI of this build, in words.])
AC_DEFINE_UNQUOTED([MPI_LIBRARY], ["$MPI_LIBRARY"], [The name by which programs load it.])
])

# MPITARE_CALL_SITES: each exported name must jump to its wrapper, or the wrapper takes that name
# for its caller. On POWER, monitor/engine/entry.h makes the jump.
AC_DEFUN([MPITARE_CALL_SITES], [
AC_MSG_CHECKING([whether call sites will be right])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS $WRAPPER_OPTIMIZATION -fPIC"
AS_CASE([$host_cpu], [x86_64|aarch64|powerpc64le], [call_sites=yes], [
  AC_RUN_IFELSE([AC_LANG_SOURCE([[
    static void *wrapper(void) { return __builtin_return_address(0); }
    void *(*volatile table)(void) = wrapper;
    void *entry(void) { return table(); }
    void *(*volatile exported)(void) = entry;
    int main(void) { void *first = exported(); return first == exported(); }]])],
    [call_sites=yes], [call_sites=no], [call_sites=unknown])])
CFLAGS=$saved_CFLAGS
AC_MSG_RESULT([$call_sites])
AS_CASE([$call_sites],
  [no], [AC_MSG_WARN([on $host_cpu, the call sites of C programs will point into the monitor; times and counts are not affected])],
  [unknown], [AC_MSG_WARN([on $host_cpu, the call sites of C programs may point into the monitor: a cross build cannot check])])
])
