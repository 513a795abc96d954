! One program for all three Fortran bindings, on two ranks. It repeats its calls, since a
! monitor takes its general path for the first.
#ifdef BINDING_f08
#define HANDLE(kind) type(kind)
#define STATUS_VARIABLE type(MPI_Status) :: status
#define FIELD(name) status%name
#else
#define HANDLE(kind) integer
#define STATUS_VARIABLE integer :: status(MPI_STATUS_SIZE)
#define FIELD(name) status(name)
#endif

program bindings
#if defined(BINDING_f08)
  use mpi_f08
#elif defined(BINDING_module)
  use mpi
#endif
  implicit none
#ifdef BINDING_include
  include 'mpif.h'
#endif
  integer :: rank, other, error, index, provided, round
  integer, volatile :: sent(16), received(16)

  if (command_argument_count() == 0) then
    call MPI_Init(error)
  else
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  end if
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank
  sent = [(100 * rank + index, index = 1, 16)]
  do round = 1, 3
    call messages
    call requests
    call collectives
  end do
  call failures
  call communicator(-rank, 1)
  call communicator(rank, 0)
  call MPI_Finalize(error)

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds .and. error == MPI_SUCCESS) return
    print *, 'wrong answer: ', what
    error stop 1
  end subroutine

  subroutine messages
    STATUS_VARIABLE
    if (rank == 0) then
      call MPI_Send(sent, 3, MPI_INTEGER, 1, 11, MPI_COMM_WORLD, error)
      call MPI_Recv(received, 16, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                    MPI_STATUS_IGNORE, error)
    else
      call MPI_Recv(received, 16, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, status, error)
      call check(FIELD(MPI_TAG) == 11, 'status')
      call MPI_Send(sent, 3, MPI_INTEGER, 0, 20 + round, MPI_COMM_WORLD, error)
    end if
    call check(received(3) == 100 * other + 3, 'ping-pong')
  end subroutine

  subroutine requests
    HANDLE(MPI_Request) :: pair(2)
    call MPI_Irecv(received, 16, MPI_INTEGER, MPI_ANY_SOURCE, 13, MPI_COMM_WORLD, pair(2), error)
    call MPI_Isend(sent, 4, MPI_INTEGER, other, 13, MPI_COMM_WORLD, pair(1), error)
    call MPI_Wait(pair(1), MPI_STATUS_IGNORE, error)
    call MPI_Waitany(2, pair, index, MPI_STATUS_IGNORE, error)
    call check(pair(2) == MPI_REQUEST_NULL .and. received(4) == 100 * other + 4, 'waitany')

    call MPI_Recv_init(received, 16, MPI_INTEGER, other, MPI_ANY_TAG, MPI_COMM_WORLD, pair(1), error)
    call MPI_Send_init(sent, 5, MPI_INTEGER, other, 14, MPI_COMM_WORLD, pair(2), error)
    call MPI_Startall(2, pair, error)
    call MPI_Waitall(2, pair, MPI_STATUSES_IGNORE, error)
    call check(received(5) == 100 * other + 5, 'waitall')
    call MPI_Request_free(pair(1), error)
    call MPI_Request_free(pair(2), error)
  end subroutine

  subroutine collectives
    HANDLE(MPI_Datatype) :: types(2)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    received = sent
    call MPI_Allreduce(MPI_IN_PLACE, received, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call check(received(2) == 104, 'allreduce in place')
    received = sent
    call MPI_Allgather(MPI_IN_PLACE, -12345, MPI_DATATYPE_NULL, received, 3, MPI_INTEGER, &
                       MPI_COMM_WORLD, error)
    call check(received(3) == 3 .and. received(4) == 104, 'allgather in place')
    types = MPI_INTEGER
    call MPI_Alltoallw(sent, [1, 2], [0, 16], types, received, [rank + 1, rank + 1], [0, 16], &
                       types, MPI_COMM_WORLD, error)
    call check(received(5) == 101 + 4 * rank, 'alltoallw')
  end subroutine

  subroutine failures
    integer, volatile :: tags(5)
    tags = [1, 2, -7, 2, 3]
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
    do index = 1, size(tags)
      call MPI_Ssend(sent, 1, MPI_INTEGER, MPI_PROC_NULL, tags(index), MPI_COMM_WORLD, error)
      if ((error == MPI_SUCCESS) .neqv. (tags(index) > 0)) error stop 2
    end do
  end subroutine

  ! The second one gets the handle of the first.
  subroutine communicator(key, root)
    integer, intent(in) :: key, root
    HANDLE(MPI_Comm) :: ordered
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: length
    call MPI_Comm_split(MPI_COMM_WORLD, 0, key, ordered, error)
    call MPI_Comm_set_name(ordered, 'ordered', error)
    call MPI_Comm_get_name(ordered, name, length, error)
    call check(name == 'ordered' .and. length == 7, 'name')
    do round = 1, 3
      sent(6) = rank
#ifdef BINDING_f08
      call MPI_Bcast(sent, 6, MPI_INTEGER, 0, ordered)
#else
      call MPI_Bcast(sent, 6, MPI_INTEGER, 0, ordered, error)
#endif
      call check(sent(6) == root, 'bcast')
    end do
    call MPI_Comm_free(ordered, error)
  end subroutine

end program
