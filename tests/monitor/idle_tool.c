/* A library that cannot be gauged: it defines no MPI function, only a name that mpiP is known by.
 */
__attribute__((visibility("default"))) int mpiP_record_traceback(void)
{
    return 0;
}
