/* A library that cannot be gauged: it defines one name, which is no MPI function. */
__attribute__((visibility("default"))) int nothing_of_mpi(void)
{
    return 0;
}
