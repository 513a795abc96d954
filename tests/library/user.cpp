// A user's program, in the oldest C++. Its own table_read must not collide with the library's.
#include <mpitare.h>

#include <cstdio>

extern "C" const char *table_read(char **argv)
{
    return argv[1];
}

int main(int, char **argv)
{
    mpitare_table *table = mpitare_table_open(table_read(argv), 0, 0);
    mpitare_cost cost;
    if (mpitare_lookup(mpitare_monitor_at(table, 0), "MPI_Send", 508, 2, 0, &cost, sizeof cost))
        return 1;
    std::printf("%g\n", cost.typical_ns.value);
    mpitare_table_close(table);
}
