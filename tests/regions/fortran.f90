module kernels
contains
    subroutine relax(count)
        use mpi
        integer :: count, code
        count = count + 1
        call MPI_Barrier(MPI_COMM_WORLD, code)
    end subroutine
end module

program fortran
    use kernels
    use mpi
    integer :: count, code
    count = 0
    call MPI_Init(code)
    do while (count < 500)
        call relax(count)
    end do
    call MPI_Finalize(code)
end program
