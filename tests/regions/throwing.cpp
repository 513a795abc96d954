// On the simulated clock. GCC calls the exit hooks as an exception passes, and clang does not.
#include <unistd.h>

extern "C" int MPI_Init(int *argc, char ***argv);
extern "C" int MPI_Finalize();

namespace solver
{
template <typename Value> __attribute__((noinline)) void check(Value value)
{
    usleep(100);
    if (value % 2)
        throw 1;
}

__attribute__((noinline)) void attempt(int value)
{
    usleep(200);
    check(value);
}

__attribute__((noinline)) void guard(int value)
{
    usleep(300);
    try {
        attempt(value);
    } catch (int) {
    }
}
} // namespace solver

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int value = 0; value < 100; value++)
        solver::guard(value);
    return MPI_Finalize();
}
