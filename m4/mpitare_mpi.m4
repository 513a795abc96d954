# MPITARE_MPI: find the MPI compiler, its flags, and the launcher and Fortran
# compiler that belong to it. The analysis side must not link MPI, so CC stays
# the plain compiler and only the MPI side gets MPI_CPPFLAGS and MPI_LIBS.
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
  for flag in `"$mpi_compiler" -show 2>/dev/null`; do
    AS_CASE([$flag],
      [-I/usr/include], [],
      [-I*], [MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${flag@%:@-I}"],
      [-D*], [MPI_CPPFLAGS="$MPI_CPPFLAGS $flag"],
      [-L*|-l*|-Wl,-rpath,*|-Wl,-rpath|-Wl,/*], [MPI_LIBS="$MPI_LIBS $flag"])
  done
fi

mpi_sibling() {
  for name; do
    sibling=`dirname "$mpi_compiler"`/`basename "$mpi_compiler" | sed "s/mpi.*cc/$name/"`
    if test "$sibling" != "$mpi_compiler" && test -x "$sibling"; then
      echo "$sibling"
      return
    fi
  done
}
AC_MSG_CHECKING([for the launcher of $MPICC])
: "${MPIEXEC:=`mpi_sibling mpiexec mpirun`}" "${MPIEXEC:=mpiexec}"
AC_MSG_RESULT([$MPIEXEC])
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
  [AC_MSG_RESULT([yes])],
  [AC_MSG_ERROR([it does not: see config.log, and set MPICC, or MPI_CPPFLAGS and MPI_LIBS])])
AC_CHECK_MEMBERS([MPI_Status.count_hi_and_cancelled], [], [], [[#include <mpi.h>]])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
])
