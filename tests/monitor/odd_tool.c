/* A library that cannot be gauged: it defines one name, which is no MPI_ function. */
#ifndef SYMBOL
#define SYMBOL nothing_of_mpi
#endif

__attribute__((visibility("default"))) int SYMBOL(void)
{
    return 0;
}
