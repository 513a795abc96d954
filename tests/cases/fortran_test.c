#include "tests/cases/expect.h"

#include <stdio.h>

TestSuite(cases_fortran, .init = scratch_enter, .fini = scratch_leave);

static void expect_binding(const char *program, const char *start)
{
    char command[4096];
    snprintf(command, sizeof command, TEST_BIN "/%s %s", program,
             strcmp(start, "Init") != 0 ? "threaded" : "");
    expect_program(2, command,
                   ROWS({EACH, start, 1, 0}, {EACH, "Finalize", 1, 0}, {EACH, "Comm_rank", 1, 0},
                        {EACH, "Send", 1, 12}, {EACH, "Recv", 1, 0}, {EACH, "Irecv", 1, 0},
                        {EACH, "Isend", 1, 16}, {EACH, "Wait", 1, 0}, {EACH, "Waitany", 1, 0},
                        {EACH, "Recv_init", 1, 0}, {EACH, "Send_init", 1, 0},
                        {EACH, "Startall", 1, 20}, {EACH, "Waitall", 1, 0},
                        {EACH, "Request_free", 2, 0}, {EACH, "Barrier", 1, 0},
                        {EACH, "Allreduce", 1, 8}, {EACH, "Allgather", 1, 12},
                        {EACH, "Alltoallw", 1, 12}, {EACH, "Comm_split", 1, 0},
                        {EACH, "Comm_set_name", 1, 0}, {EACH, "Comm_get_name", 1, 0},
                        {0, "Bcast", 1, 0}, {1, "Bcast", 1, 24}, {EACH, "Comm_free", 1, 0}),
                   6);
    expect_received(0, "1:12:12 1:13:16 1:14:20");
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
