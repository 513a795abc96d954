#include "monitor/engine/calibrate.h"

#include "monitor/engine/thread.h"
#include "monitor/gauge/outer.h"
#include "monitor/gauge/slot.h"
#include "monitor/wrappers/fortran.h"

#include <stdlib.h>

enum {
    BLOCK_CALLS = 25,
};

typedef int send_function(const void *, int, MPI_Datatype, int, int, MPI_Comm);

int PMPI_Calibration(const void *buffer, int count, MPI_Datatype type, int peer, int tag,
                     MPI_Comm comm)
{
    (void)buffer, (void)count, (void)type, (void)peer, (void)tag, (void)comm;
    return MPI_SUCCESS;
}

/* Through a volatile pointer, so that both arms run the same machine code. */
__attribute__((noinline)) static int64_t time_c_block(send_function *volatile send)
{
    uint64_t start = monitor_now();
    for (int index = 0; index < BLOCK_CALLS; index++)
        send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_NULL);
    return (int64_t)(monitor_now() - start);
}

__attribute__((noinline)) static int64_t time_fortran_block(fortran_send *volatile send)
{
    MPI_Fint zero = 0, nobody = MPI_PROC_NULL, error;
    uint64_t start = monitor_now();
    for (int index = 0; index < BLOCK_CALLS; index++)
        send(NULL, &zero, &zero, &nobody, &zero, &zero, &error);
    return (int64_t)(monitor_now() - start);
}

static int64_t time_block(bool is_monitored)
{
    if (monitor.calibrates_fortran)
        return time_fortran_block(is_monitored ? fortran_calibration : fortran_bare_calibration);
    return time_c_block(is_monitored ? MPI_Calibration : PMPI_Calibration);
}

/* What two timestamps around nothing hold. */
static int64_t time_clock_reads(void)
{
    uint64_t start = monitor_now(), last = start;
    for (int index = 0; index < BLOCK_CALLS; index++)
        last = monitor_now();
    return (int64_t)(last - start);
}

static int compare(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static uint64_t milliticks_per_call(int64_t block_ticks)
{
    return block_ticks > 0 ? (uint64_t)block_ticks * 1000 / BLOCK_CALLS : 0;
}

/* `empty_milliticks` is what the gauge reads as a tool's cost when there is no tool. */
static struct calibration_record measure(struct thread *rehearsal, size_t blocks, bool is_timed,
                                         uint64_t *empty_milliticks)
{
    int64_t costs[CALIBRATE_THOROUGHLY], reads[CALIBRATE_THOROUGHLY], empties[CALIBRATE_THOROUGHLY];
    time_block(true);
    for (size_t block = 0; block < blocks; block++) {
        rehearsal->weighed_ticks = rehearsal->gauge_cost.tool_ticks = 0;
        costs[block] = time_block(true) - time_block(false);
        empties[block] = (int64_t)rehearsal->gauge_cost.tool_ticks;
        costs[block] -= (int64_t)rehearsal->weighed_ticks + empties[block];
        reads[block] = time_clock_reads();
    }
    qsort(costs, blocks, sizeof *costs, compare);
    qsort(reads, blocks, sizeof *reads, compare);
    qsort(empties, blocks, sizeof *empties, compare);
    *empty_milliticks = milliticks_per_call(empties[blocks / 2]);
    uint64_t cost = milliticks_per_call(costs[blocks / 2]);
    uint64_t read = milliticks_per_call(reads[blocks / 2]);

    /* Little but half a clock read comes before the first timestamp: the work follows the call. */
    uint64_t outside = !is_timed ? cost : cost > read ? cost - read : 0;
    uint64_t before = is_timed && !monitor.weighed && read < outside ? read / 2 : outside / 2;
    return (struct calibration_record){
        .before_milliticks = before,
        .inside_milliticks = read,
        .after_milliticks = outside - before,
        .error_milliticks =
            milliticks_per_call(costs[blocks - 1 - blocks / 4] - costs[blocks / 4]) / 2,
    };
}

void calibrate(struct lane *lane, enum calibration_effort effort)
{
    struct thread *rehearsal = lane->thread->rehearsal;
    if (!rehearsal)
        return;
    thread_stall(lane->thread);
    uint64_t start = monitor_now();
    bool is_timed = monitor.needs & NEEDS_TIMES;
    uint64_t empty_milliticks;
    /* The slot may still hold the times of the call that is being recorded. */
    rehearsal->gauge = gauge_slot();
    struct gauge_slot held = rehearsal->gauge ? *rehearsal->gauge : (struct gauge_slot){0};
    current_thread.idle = rehearsal;
    struct calibration_record calibration = measure(rehearsal, effort, is_timed, &empty_milliticks);
    current_thread.idle = NULL;
    if (rehearsal->gauge)
        *rehearsal->gauge = held;
    lane->thread->outside_ticks =
        (double)(calibration.before_milliticks + calibration.after_milliticks) / 1000;
    struct gauge_cost *own = &lane->thread->gauge_cost;
    own->calibrations++;
    own->empty_milliticks += empty_milliticks;
    own->untimed_milliticks += calibration.before_milliticks + calibration.inside_milliticks +
                               calibration.after_milliticks;
    if (!is_timed && lane->layer->detail != DETAIL_SAMPLED)
        calibration.inside_milliticks = 0;
    stream_calibrate(&lane->stream, calibration);
    if (effort == CALIBRATE_BRIEFLY)
        stream_note_stall(&lane->stream, STALL_CALIBRATION, monitor_now() - start);
}

void calibrate_rehearse_marks(struct lane *lane, int calls)
{
    struct thread *rehearsal = lane->thread->rehearsal;
    if (!rehearsal)
        return;
    rehearsal->marked = lane;
    rehearsal->gauge = gauge_slot();
    current_thread.idle = rehearsal;
    for (; calls > 0; calls--)
        MPI_Calibration(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_NULL);
    current_thread.idle = NULL;
    rehearsal->marked = NULL;
}
