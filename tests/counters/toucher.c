/*
 * toucher ROUNDS PAGES LOOPS [WATCHED]: each round takes PAGES page faults, runs LOOPS loops of
 * 1,000 instructions, and makes one call. Recording is turned off after WATCHED rounds.
 */
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TURNS = 500, /* of two instructions each */
};

static void run_loop(void)
{
    unsigned long left = TURNS;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(left) : : "cc");
#endif
}

/* AddressSanitizer's checks would take faults of their own. */
__attribute__((no_sanitize_address)) int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    size_t rounds = strtoul(argv[1], NULL, 10), pages = strtoul(argv[2], NULL, 10);
    size_t loops = strtoul(argv[3], NULL, 10), page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t watched = argc > 4 ? strtoul(argv[4], NULL, 10) : rounds;
    char *memory = mmap(NULL, rounds * pages * page_bytes + 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 2;
    madvise(memory, rounds * pages * page_bytes + 1, MADV_NOHUGEPAGE);
    MPI_Init(&argc, &argv);
    for (size_t round = 0; round < rounds; round++) {
        if (round == watched)
            MPI_Pcontrol(0);
        for (size_t page = 0; page < pages; page++, memory += page_bytes)
            *(volatile char *)memory = 1;
        for (size_t loop = 0; loop < loops; loop++)
            run_loop();
        MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
