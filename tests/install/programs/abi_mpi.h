/* MPICH's mpi.h, with no Fortran names and with the conversions of MPI 5's standard ABI. */
#ifndef MPITARE_TESTS_INSTALL_PROGRAMS_ABI_MPI_H
#define MPITARE_TESTS_INSTALL_PROGRAMS_ABI_MPI_H

#define MPI_Fint absent_integer
#define PMPI_Status_f2c absent_status_f2c
#include_next <mpi.h>
#undef MPI_Fint
#undef PMPI_Status_f2c
#undef PMPI_Comm_f2c
#undef PMPI_Request_c2f
#undef PMPI_Request_f2c
#undef PMPI_Type_f2c

#define MPI_ABI_VERSION 1
int PMPI_Request_toint(MPI_Request request);
MPI_Request PMPI_Request_fromint(int request);
MPI_Datatype PMPI_Type_fromint(int type);

#endif
