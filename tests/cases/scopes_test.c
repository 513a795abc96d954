#include "tests/cases/expect.h"

#include "core/files/document.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(cases_scopes, .init = scratch_enter, .fini = scratch_leave);

Test(cases_scopes, peers_in_split_communicators_are_world_ranks_when_handles_recur)
{
    expect_scenario(4, "split",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Comm_split", 3, 0}, {EACH, "Comm_free", 3, 0},
                         {1, "Comm_free", -1, 0}, {0, "Recv", 1, 0}, {0, "Send", 1, 8},
                         {1, "Recv", 2, 0}, {2, "Send", 2, 12}, {3, "Send", 1, 4},
                         {3, "Recv", 1, 0}, {0, "Barrier", 1, 0}, {2, "Barrier", 1, 0},
                         {3, "Barrier", 1, 0}),
                    4);
    expect_received(0, "2:1:4");
    expect_received(1, "0:1:8 3:1:4");
    expect_received(3, "2:1:8");
}

Test(cases_scopes, peers_of_an_intercommunicator_are_in_the_remote_group)
{
    expect_scenario(
        3, "intercommunicator",
        ROWS(INIT_AND_FINALIZE, {EACH, "Comm_split", 1, 0}, {EACH, "Intercomm_create", 1, 0},
             {1, "Sendrecv", 1, 4}, {2, "Sendrecv", 1, 8}, {EACH, "Bcast", 1, 0},
             {0, "Bcast", 0, 20}, {EACH, "Gather", 1, 0}, {2, "Gather", 0, 8},
             {0, "Alltoall", 1, 12}, {1, "Alltoall", 1, 12}, {2, "Alltoall", 1, 24},
             {EACH, "Intercomm_merge", 1, 0}, {EACH, "Barrier", 1, 0}, {EACH, "Comm_free", 3, 0}),
        2);
    expect_received(1, "2:1:8");
    expect_received(2, "1:1:4");
}

Test(cases_scopes, communicators_with_the_same_members_do_not_cross_match)
{
    expect_scenario(2, "lookalikes",
                    ROWS(INIT_AND_FINALIZE, BOUNCES(3), {EACH, "Comm_dup", 1, 0},
                         {EACH, "Cart_create", 1, 0}, {EACH, "Comm_idup", 1, 0},
                         {EACH, "Wait", 1, 0}, {0, "Send", 3, 12}, {1, "Irecv", 3, 0},
                         {1, "Wait", 3, 0}, {EACH, "Comm_free", 3, 0}),
                    9);
}

Test(cases_scopes, hundreds_of_communicators_can_be_in_use_at_once)
{
    expect_scenario(2, "many_communicators",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Comm_dup", 300, 0}, {EACH, "Irecv", 300, 0},
                         {EACH, "Send", 300, 1200}, {EACH, "Wait", 300, 0},
                         {EACH, "Comm_free", 300, 0}),
                    600);
}

Test(cases_scopes, every_kind_of_one_sided_epoch_is_recorded)
{
    expect_scenario(2, "epochs",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Win_allocate", 1, 0}, {EACH, "Win_fence", 3, 0},
                         {EACH, "Put", 2, 12}, {EACH, "Get", 1, 0}, {0, "Win_start", 1, 0},
                         {0, "Accumulate", 1, 20}, {0, "Win_complete", 1, 0}, {1, "Win_post", 1, 0},
                         {1, "Win_wait", 1, 0}, {EACH, "Barrier", 1, 0}, {EACH, "Win_lock", 1, 0},
                         {EACH, "Rput", 1, 8}, {EACH, "Wait", 1, 0}, {EACH, "Win_unlock", 1, 0},
                         {EACH, "Win_lock_all", 1, 0}, {EACH, "Fetch_and_op", 1, 4},
                         {EACH, "Win_flush", 1, 0}, {EACH, "Get_accumulate", 1, 0},
                         {EACH, "Win_unlock_all", 1, 0}, {EACH, "Win_free", 1, 0}),
                    0);
}

/* The accesses in the row of a one-sided view whose `key` holds `name`. */
static void expect_accesses(const json_t *view, const char *key, const char *name,
                            const char *expected)
{
    char found[128] = "no row";
    size_t index;
    const json_t *row;
    json_array_foreach (view, index, row) {
        char *label = json_dumps(json_object_get(row, key), JSON_ENCODE_ANY);
        if (strstr(label, name))
            snprintf(found, sizeof found, "%zu puts of %zu bytes, %zu gets of %zu",
                     document_count(row, "puts"), document_count(row, "bytes_sent"),
                     document_count(row, "gets"), document_count(row, "bytes_received"));
        free(label);
    }
    cr_assert(!strcmp(found, expected), "%s %s: %s, not %s", key, name, found, expected);
}

Test(cases_scopes, show_gives_one_sided_calls_by_line_and_by_target)
{
    for (const char *const *monitor = (const char *[]){"trace", "profile:by=site/peer", NULL};
         *monitor; monitor++) {
        const char *lines =
            run_ok("rm -rf out && " RECORD SCENARIOS " scattered_puts", 3, *monitor).out;
        json_t *shown = run_json(MPITARE " show --format json out");
        const json_t *views = json_object_get(shown, "one_sided");
        const json_t *by_target = json_object_get(views, "by_target");
        expect_accesses(by_target, "target", "1", "3 puts of 24 bytes, 0 gets of 0");
        expect_accesses(by_target, "target", "2", "7 puts of 56 bytes, 1 gets of 20");
#ifdef HAVE_LIBDW
        const json_t *by_line = json_object_get(views, "by_line");
        char site[64], *rest;
        snprintf(site, sizeof site, "scopes.c:%ld", strtol(lines, &rest, 10));
        expect_accesses(by_line, "site", site, "10 puts of 80 bytes, 0 gets of 0");
        snprintf(site, sizeof site, "scopes.c:%ld", strtol(rest, NULL, 10));
        expect_accesses(by_line, "site", site, "0 puts of 0 bytes, 1 gets of 20");
#endif
        (void)lines;
        json_decref(shown);
    }
}

Test(cases_scopes, the_calls_that_file_access_makes_inside_are_not_counted)
{
    expect_scenario(2, "files",
                    ROWS(INIT_AND_FINALIZE, {EACH, "File_open", 1, 0},
                         {EACH, "File_set_view", 1, 0}, {EACH, "File_write_at_all", 1, 16},
                         {EACH, "File_write_at", 1, 8}, {EACH, "File_iwrite_at", 1, 12},
                         {EACH, "Wait", 1, 0}, {EACH, "File_sync", 2, 0}, {EACH, "Barrier", 1, 0},
                         {EACH, "File_read_at_all", 1, 0}, {EACH, "File_close", 1, 0}),
                    0);
}

Test(cases_scopes, calls_from_callbacks_are_not_counted)
{
    expect_scenario(2, "callbacks",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Op_create", 1, 0}, {EACH, "Allreduce", 1, 8},
                         {EACH, "Op_free", 1, 0}, {EACH, "Comm_create_keyval", 1, 0},
                         {EACH, "Comm_dup", 1, 0}, {EACH, "Comm_set_attr", 2, 0},
                         {EACH, "Comm_free", 1, 0}),
                    0);
}
