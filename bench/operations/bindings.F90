! One repetition of each operation of fortran.c. It is compiled once for each binding.
#ifdef BINDING_f08
#define BINDING "f08"
#define MODULE_LINE use mpi_f08
#define REQUESTS type(MPI_Request) :: requests(2)
#define STATUSES type(MPI_Status) :: status, statuses(2)
#else
#ifdef BINDING_module
#define BINDING "module"
#define MODULE_LINE use mpi
#else
#define BINDING "mpif"
#define MODULE_LINE
#endif
#define REQUESTS integer :: requests(2)
#define STATUSES integer :: status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
#endif

subroutine repeat_once(pattern, sent, received, bytes, source, destination) &
    bind(C, name="mpitare_repeat_" // BINDING)
  use iso_c_binding, only: c_int, c_int8_t
  MODULE_LINE
  implicit none
#ifdef BINDING_mpif
  include 'mpif.h'
#endif
  integer(c_int), value :: pattern, bytes, source, destination
  integer(c_int8_t) :: sent(bytes), received(bytes)
  integer, parameter :: send_alone = 0, serve = 1, answer = 2, exchange = 3, tag = 0
  integer :: error
  REQUESTS
  STATUSES

  select case (pattern)
  case (send_alone)
    call MPI_Send(sent, 0, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD, error)
  case (serve)
    call MPI_Send(sent, bytes, MPI_BYTE, destination, tag, MPI_COMM_WORLD, error)
    call MPI_Recv(received, bytes, MPI_BYTE, source, tag, MPI_COMM_WORLD, status, error)
  case (answer)
    call MPI_Recv(received, bytes, MPI_BYTE, source, tag, MPI_COMM_WORLD, status, error)
    call MPI_Send(received, bytes, MPI_BYTE, destination, tag, MPI_COMM_WORLD, error)
  case (exchange)
    call MPI_Irecv(received, bytes, MPI_BYTE, source, tag, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(sent, bytes, MPI_BYTE, destination, tag, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, statuses, error)
  end select
end subroutine
