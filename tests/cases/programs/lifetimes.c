/* Programs that use MPI as it ends, open it more than once, or reach beyond their own ranks. */
#include "tests/cases/programs/scenario.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int send_last_word(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Send(sent + 7, 1, MPI_INT, 1, 0, WORLD);
}

/* Rank 1 cannot enter MPI_Finalize until rank 0 is inside it. */
SCENARIO(sends_inside_finalize)
{
    int key;
    if (rank == 0) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_last_word, &key, NULL);
        PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        PMPI_Comm_free_keyval(&key);
    } else {
        MPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(received[0] == 7);
    }
}

SCENARIO(barriers)
{
    for (int round = 0; round < 3; round++)
        MPI_Barrier(WORLD);
}

#ifdef HAVE_MOST_OF_MPI_4
static MPI_Session open_session(void)
{
    MPI_Session session;
    CHECK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session) == MPI_SUCCESS);
    return session;
}

static void bounce_in_world(void)
{
    MPI_Init(NULL, NULL);
    scenario_join(WORLD);
    scenario_bounce(WORLD, 3);
    MPI_Finalize();
}

/* The launcher gives OPENS_SESSION to some ranks only. */
WHOLE_PROGRAM(session_around_world)
{
    MPI_Session session = getenv("OPENS_SESSION") ? open_session() : MPI_SESSION_NULL;
    bounce_in_world();
    if (session != MPI_SESSION_NULL)
        MPI_Session_finalize(&session);
}

/* Not every MPI can open twice, so the tests try these bare first. */
WHOLE_PROGRAM(session_before_world)
{
    MPI_Session session = open_session();
    MPI_Session_finalize(&session);
    bounce_in_world();
}

WHOLE_PROGRAM(session_of_one)
{
    MPI_Session session = open_session();
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "alone", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

WHOLE_PROGRAM(session_after_world)
{
    bounce_in_world();
    MPI_Session session = open_session();
    MPI_Session_finalize(&session);
}
#endif

SCENARIO(spawns)
{
    char self[PATH_MAX];
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        CHECK(realpath("/proc/self/exe", self));
        MPI_Comm_spawn(self, (char *[]){"spawns", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &others,
                       MPI_ERRCODES_IGNORE);
        MPI_Recv(received, 1, MPI_INT, 0, 0, others, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(sent, 1, MPI_INT, 0, 0, others);
    }
    MPI_Comm_disconnect(&others);
}

enum {
    SMALL_STACK_BYTES = 16 << 10,
};

static void *call_from_small_stack(void *unused)
{
    int size;
    for (int call = 0; call < 70000; call++)
        MPI_Comm_size(WORLD, &size);
    return unused;
}

WHOLE_PROGRAM(small_stack)
{
    int provided;
    pthread_t thread;
    pthread_attr_t attributes;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    pthread_attr_init(&attributes);
    /* Some processors' least is larger, and then the default stands. */
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    CHECK(pthread_create(&thread, &attributes, call_from_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    MPI_Finalize();
}

#ifdef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): gcc has no header for
// it
size_t __sanitizer_get_current_allocated_bytes(void);
#define allocated_bytes __sanitizer_get_current_allocated_bytes
#else
static size_t allocated_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return (size_t)heap.uordblks + (size_t)heap.hblkhd;
}
#endif

/* Prints how much the heap grew over the last 18,000 of them. */
SCENARIO(a_new_tag_for_each_communicator)
{
    MPI_Group group;
    MPI_Comm comm;
    size_t early_bytes = 0;
    PMPI_Comm_group(WORLD, &group);
    for (int tag = 0; tag < 20000; tag++) {
        early_bytes = tag == 2000 ? allocated_bytes() : early_bytes;
        MPI_Comm_create_group(WORLD, group, tag, &comm);
        MPI_Comm_free(&comm);
    }
    printf("%zd\n", (ssize_t)(allocated_bytes() - early_bytes));
    PMPI_Group_free(&group);
}
