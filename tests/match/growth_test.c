/* Long runs in little memory. They are in the suite of limits, which also runs with no sanitizer.
 */
#include "tests/replay/stage.h"

#ifdef __SANITIZE_ADDRESS__
#define CAPPED "" /* the sanitizer reserves terabytes */
#define ROUNDS 2000
#else
#define CAPPED "ulimit -d 16000; "
#define ROUNDS 200000
#endif

Test(limits, freed_windows_leave_nothing_behind)
{
    stage_begin(2);
    struct operation calls[] = {
        with(staged("MPI_Win_lock", ACTION_LOCK, 0, 0), OPERATION_EXCLUSIVE, 0),
        staged("MPI_Win_unlock", ACTION_UNLOCK, 0, 0),
        with(staged("MPI_Win_free", ACTION_ALL_TO_ALL, PEER_NONE, 0), OPERATION_LOOSE, 0)};
    for (uint64_t call = 0; call < 3 * ROUNDS; call++) {
        calls[call % 3].scope.identity = 2 + call / 3;
        for (uint32_t rank = 0; rank < 2; rank++)
            stage_call(rank, 10, call * US + 100 + rank, call * US + 500, calls[call % 3]);
    }
    stage_end();
    assert_contains(run_ok(CAPPED MPITARE " explain " STAGED).out, "Without its monitor");
}

Test(limits, wildcard_receives_with_ever_new_tags_leave_nothing_behind)
{
    stage_begin(3);
    struct operation send = SEND(0),
                     receive = with(RECEIVE(1), OPERATION_ANY_SOURCE | OPERATION_ANY_TAG, 0);
    for (uint64_t call = 0; call < ROUNDS; call++) {
        send.tag = receive.tag = (int32_t)call;
        receive.peer = 1 + (int32_t)call % 2;
        stage_call((uint32_t)receive.peer, 10, call * US + 100, call * US + 200, send);
        stage_call(0, 10, call * US + 100, call * US + 500, receive);
    }
    stage_end();
    const char *text = run_ok(CAPPED MPITARE " correct " STAGED).out;
    assert_contains(text, " 0 unmatched");
    cr_assert_null(strstr(text, "Caution"), "%s", text);
}
