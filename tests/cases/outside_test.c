/* Programs that others wrote. */
#include "tests/cases/expect.h"

#include <stdlib.h>

TestSuite(cases_outside, .init = scratch_enter, .fini = scratch_leave);

Test(cases_outside, netpipe_is_corrected_with_no_unmatched_message)
{
    if (run("mpi() { ldd \"$1\" | grep -o '/.*/libmpich[.]so[.0-9]*'; }; "
            "ours=$(mpi " SCENARIOS ") && test \"$ours\" = \"$(mpi \"$(command -v NPmpich2)\")\"")
            .status != 0)
        cr_skip_test("NetPIPE is not installed for this MPI");
    run_ok(RECORD "NPmpich2 -n 20 -u 65536 -p 0", 2, "trace");
    const char *sends = run_ok(MPITARE " show --format csv out | awk -F, '$2 ~ /^MPI_S?[Ss]end$/ "
                                       "{ calls += $3 } END { print calls }'")
                            .out;
    int messages = (int)strtol(sends, NULL, 10);
    cr_assert(messages > 1000, "only %d sends", messages);
    expect_messages(messages, true);
}
