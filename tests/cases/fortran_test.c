#include "tests/monitor/subject.h"

#include <stdio.h>

TestSuite(cases_fortran, .init = scratch_enter, .fini = scratch_leave);

static void expect_binding(const char *program, const char *start)
{
    char command[4096];
    snprintf(command, sizeof command, TEST_BIN "/%s %s", program,
             strcmp(start, "Init") != 0 ? "threaded" : "");
    expect_program(
        2, command,
        ROWS({EACH, start, 1, 0}, {EACH, "Finalize", 1, 0}, {EACH, "Comm_rank", 1, 0},
             {EACH, "Send", 3, 36}, {EACH, "Recv", 3, 0}, {EACH, "Irecv", 3, 0},
             {EACH, "Isend", 3, 48}, {EACH, "Wait", 3, 0}, {EACH, "Waitany", 3, 0},
             {EACH, "Recv_init", 3, 0}, {EACH, "Send_init", 3, 0}, {EACH, "Startall", 3, 60},
             {EACH, "Waitall", 3, 0}, {EACH, "Request_free", 6, 0}, {EACH, "Barrier", 3, 0},
             {EACH, "Allreduce", 3, 24}, {EACH, "Allgather", 3, 36}, {EACH, "Alltoallw", 3, 36},
             {EACH, "Comm_set_errhandler", 1, 0}, {EACH, "Ssend", 5, 0}, {EACH, "Comm_split", 2, 0},
             {EACH, "Comm_set_name", 2, 0}, {EACH, "Comm_get_name", 2, 0}, {EACH, "Bcast", 6, 72},
             {EACH, "Comm_free", 2, 0}),
        18);
    expect_received(0, "1:13:16 1:13:16 1:13:16 1:14:20 1:14:20 1:14:20 1:21:12 1:22:12 1:23:12");

    /* The third failed. */
    struct operations sends = recorded_operations(0, ACTION_SYNCHRONOUS_SEND);
    cr_assert_eq(sends.count, 4);
    for (size_t index = 0; index < sends.count; index++)
        cr_assert_eq(sends.items[index].tag, ((int[]){1, 2, 2, 3})[index]);
}

Test(cases_fortran, mpif_h_counts_each_call_once)
{
    expect_binding("fortran_include", "Init");
}

Test(cases_fortran, the_mpi_module_counts_each_call_once)
{
    expect_binding("fortran_module", "Init_thread");
}

Test(cases_fortran, mpi_f08_counts_each_call_once)
{
    expect_binding("fortran_f08", "Init");
    expect_binding("fortran_f08", "Init_thread");
}

Test(cases_fortran, every_kind_of_wrapper_counts_each_call_once_at_its_own_line)
{
    static const char *const monitors[] = {"count", "sample:every=2", "trace:stack=2",
                                           "profile:by=site",
                                           ("preload:" TEST_BIN "/.libs/busy_tool.so")};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        run_ok("rm -rf out && " RECORD TEST_BIN "/fortran_%s", 2, monitors[index],
               index % 2 ? "f08" : "include");
        cr_assert_str_eq(shown(index < 2 ? "" : "--by site", "^0,MPI_(Send|Waitany),", "2,3"),
                         "MPI_Send,3\nMPI_Waitany,3\n", "%s", monitors[index]);
    }
}
