#include "tests/simulate/machine.h"

#include "analysis/recording/format.h"
#include "core/base/container.h"
#include "core/base/random.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BOOT_NS 5e9 /* every clock's reading when the run starts */
#define INIT_NS 2e6
#define INIT_MONITOR_NS 5e5
#define SYNC_BOUND_NS 300 /* half the round trip of a synchronisation */

static uint64_t whole(double ns)
{
    return (uint64_t)llround(ns);
}

static uint64_t ticks_of(const struct machine *machine, uint32_t rank, double ns)
{
    const struct simulation *simulation = machine->simulation;
    if (rank % 2 == 0)
        return whole(BOOT_NS + ns);
    return simulation->clock_offset_ns +
           whole(BOOT_NS + ns * (1 + simulation->clock_drift_ppm * 1e-6));
}

/* A monitor with two timestamps has a fifth of each half of its probe between them. */
static double inside_half_ns(const struct simulation *simulation)
{
    uint64_t least_ns =
        simulation->before_ns < simulation->after_ns ? simulation->before_ns : simulation->after_ns;
    return simulation->weighed ? 0 : floor((double)least_ns / 5);
}

static double draw_probe_ns(struct machine *machine, uint64_t mean_ns)
{
    if (!machine->simulation->weighed)
        return (double)mean_ns;
    return floor((double)mean_ns * (0.5 + random_unit(&machine->random)));
}

static uint32_t function_number(struct machine *machine, const char *name)
{
    uint32_t number = 0;
    machine->failed |= catalog_function(machine->names.catalog, text_of(name), CLASS_OTHER, &number,
                                        machine->error) != 0;
    return number;
}

struct operation machine_operation(struct machine *machine, uint32_t rank, const char *function,
                                   enum action action)
{
    return (struct operation){.function = function_number(machine, function),
                              .action = action,
                              .peer = PEER_NONE,
                              .scope = {.identity = 1, .local = machine->world, .rank = rank}};
}

void machine_enter(struct machine *machine, uint32_t thread)
{
    struct simulated_thread *state = &machine->threads[thread];
    state->before_ns =
        machine->monitored ? draw_probe_ns(machine, machine->simulation->before_ns) : 0;
    state->enter_ns = state->now_ns += state->before_ns;
}

void machine_leave(struct machine *machine, uint32_t thread, const struct operation *operations,
                   size_t operation_count)
{
    if (!machine->monitored)
        return;
    const struct simulation *simulation = machine->simulation;
    struct simulated_thread *state = &machine->threads[thread];
    uint32_t rank = thread % machine->rank_count;
    double half_ns = inside_half_ns(simulation);
    double after_ns = draw_probe_ns(machine, simulation->after_ns);
    bool stalls =
        simulation->stall_every && (state->calls + 7U * thread) % simulation->stall_every == 0;
    double stall_ns = stalls ? (double)simulation->stall_ns : 0;
    writer_put_call(state->writer,
                    &(struct written_call){
                        .operations = operations,
                        .operation_count = operation_count,
                        .count = 1,
                        .enter_ticks = ticks_of(machine, rank, state->enter_ns - half_ns),
                        .leave_ticks = ticks_of(machine, rank, state->now_ns + half_ns),
                        .before_ticks = simulation->weighed ? whole(state->before_ns) : 0,
                        .after_ticks = whole((simulation->weighed ? after_ns : 0) + stall_ns)});
    state->now_ns += after_ns + stall_ns;
    state->calls++;
    machine->truth.calls++;
}

void machine_poll(struct machine *machine, uint32_t thread, const struct operation *operation,
                  double ready_ns)
{
    const struct simulation *simulation = machine->simulation;
    struct simulated_thread *state = &machine->threads[thread];
    uint32_t rank = thread % machine->rank_count;
    double before_ns = machine->monitored ? (double)simulation->before_ns : 0;
    double after_ns = machine->monitored ? (double)simulation->after_ns : 0;
    double period_ns = before_ns + POLL_NS + POLL_GAP_NS + after_ns;
    double polls = fmax(ceil((ready_ns - before_ns - state->now_ns) / period_ns), 0);
    /* A spin's span holds its measured probes; a single call's never does. */
    bool spans_probes = simulation->weighed && polls > 1;
    double half_ns = inside_half_ns(simulation), measured = simulation->weighed ? polls : 0;
    double begin_ns = state->now_ns + (spans_probes ? 0 : before_ns - half_ns);
    state->now_ns += polls * period_ns;
    if (polls < 1 || !machine->monitored)
        return;
    double end_ns = state->now_ns - POLL_GAP_NS - (spans_probes ? 0 : after_ns - half_ns);
    double between_ns =
        POLL_GAP_NS + (simulation->weighed ? 0 : before_ns + after_ns - 2 * half_ns);
    writer_put_call(
        state->writer,
        &(struct written_call){operation, 1, whole(polls), ticks_of(machine, rank, begin_ns),
                               ticks_of(machine, rank, end_ns), whole(measured * before_ns),
                               whole(measured * after_ns), whole((polls - 1) * between_ns)});
    machine->truth.calls += whole(polls);
}

static const struct group *make_group(struct machine *machine, struct member_run run)
{
    const struct group *group =
        catalog_group(machine->names.catalog, &run, 1, machine->rank_count, machine->error);
    machine->failed |= !group;
    return group;
}

static void start_thread(struct machine *machine, uint32_t thread)
{
    const struct simulation *simulation = machine->simulation;
    struct simulated_thread *state = &machine->threads[thread];
    uint32_t rank = thread % machine->rank_count;
    *state = (struct simulated_thread){
        .writer = writer_open(&machine->target, rank, thread / machine->rank_count, false)};
    struct record record = {RECORD_BEGIN,
                            .begin = {DETAIL_TRACE, simulation->weighed ? BEGIN_WEIGHED : 0,
                                      ticks_of(machine, rank, 0)}};
    writer_put(state->writer, &record);
    uint64_t half_ns = whole(inside_half_ns(simulation));
    record =
        (struct record){RECORD_CALIBRATION,
                        .calibration = {1000 * (simulation->before_ns - half_ns), 2000 * half_ns,
                                        1000 * (simulation->after_ns - half_ns), 0}};
    if (!simulation->weighed)
        writer_put(state->writer, &record);
}

static void put_sync(const struct machine *machine, struct writer *writer, uint32_t rank, double ns)
{
    uint64_t error_ns = rank % 2 ? machine->simulation->sync_error_ns : 0;
    uint64_t bound_ns = rank ? error_ns + SYNC_BOUND_NS : 0;
    writer_put(writer,
               &(struct record){RECORD_CLOCK_SYNC,
                                .clock_sync = {ticks_of(machine, rank, ns),
                                               ticks_of(machine, 0, ns) - error_ns, bound_ns}});
}

static void put_lifecycle(const struct machine *machine, struct writer *writer, uint32_t rank,
                          enum record_type type, double enter_ns)
{
    struct lifecycle_record lifecycle = {
        text_of(type == RECORD_STARTED ? "MPI_Init" : "MPI_Finalize"),
        ticks_of(machine, rank, enter_ns), ticks_of(machine, rank, enter_ns + INIT_NS),
        whole(INIT_NS - INIT_MONITOR_NS)};
    writer_put(writer, &(struct record){type, .lifecycle = lifecycle});
}

static void stop_rank(struct machine *machine, uint32_t rank)
{
    const struct simulation *simulation = machine->simulation;
    struct writer *writer = writer_open(&machine->target, rank, PROCESS_STREAM, false);
    double end_ns = 0;
    for (uint32_t thread = rank; thread < machine->thread_count; thread += machine->rank_count)
        end_ns = fmax(end_ns, machine->threads[thread].now_ns);
    struct text host = text_of(simulation->two_hosts && rank % 2 ? "odd" : "even");
    struct process_record process = {.run_id = random_mix(simulation->seed + 1),
                                     .world_size = machine->rank_count,
                                     .monitor = text_of("simulated"),
                                     .label = text_of("simulated"),
                                     .host = host,
                                     .boot_id = host,
                                     .clock = text_of("monotonic"),
                                     .command = text_of("simulation")};
    writer_put(writer, &(struct record){RECORD_PROCESS, .process = process});
    writer_put(writer, &(struct record){RECORD_RATE, .rate = {1000000000}});
    writer_put_modules(writer);
    put_sync(machine, writer, rank, -INIT_MONITOR_NS);
    put_lifecycle(machine, writer, rank, RECORD_STARTED, -INIT_NS);
    put_lifecycle(machine, writer, rank, RECORD_STOPPING, end_ns);
    put_sync(machine, writer, rank, machine->truth.gross_s * 1e9 + INIT_MONITOR_NS);
    put_lifecycle(machine, writer, rank, RECORD_STOPPED, end_ns);
    machine->failed |= writer_close(writer, machine->error) != 0;
    for (uint32_t thread = rank; thread < machine->thread_count; thread += machine->rank_count)
        machine->failed |= writer_close(machine->threads[thread].writer, machine->error) != 0;
    machine->truth.calls += 2;
}

/* Gives how long it took. */
static double run_program(struct machine *machine)
{
    const struct simulation *simulation = machine->simulation;
    if (simulation->program)
        simulation->program(machine, simulation->context);
    else
        network_run(machine);
    double end_ns = 0;
    for (uint32_t thread = 0; thread < machine->thread_count; thread++)
        end_ns = fmax(end_ns, machine->threads[thread].now_ns);
    return end_ns * SECONDS;
}

static void run(struct machine *machine)
{
    int64_t count = machine->rank_count;
    machine->world = make_group(machine, (struct member_run){0, 1, (uint64_t)count});
    machine->halves[0] = make_group(machine, (struct member_run){0, 2, (uint64_t)(count + 1) / 2});
    machine->halves[1] = make_group(machine, (struct member_run){1, 2, (uint64_t)count / 2});
    for (int64_t rank = 0, left = count - 1; rank < count; left = rank++)
        machine->neighbours[rank] =
            make_group(machine, (struct member_run){left, (rank + 1) % count - left, 2});
    if (machine->failed)
        return;
    machine->truth.bare_s = run_program(machine);
    machine->monitored = true;
    for (uint32_t thread = 0; thread < machine->thread_count; thread++)
        start_thread(machine, thread);
    machine->truth.gross_s = run_program(machine);
    for (uint32_t rank = 0; rank < count; rank++)
        stop_rank(machine, rank);
}

int simulate(const struct simulation *simulation, const char *folder, struct simulated_truth *truth,
             struct error *error)
{
    size_t count = simulation->ranks, chunk_bytes = simulation->chunk_bytes;
    if (count < 2 || count > RECORDING_MAX_RANKS || simulation->patterns >> PATTERN_COUNT)
        return error_set(error, "a simulation needs 2 to %d ranks, and patterns that exist",
                         RECORDING_MAX_RANKS);
    if (mkdir(folder, 0777))
        return error_set(error, "%s: %s", folder, strerror(errno));
    struct machine machine = {.simulation = simulation,
                              .random = simulation->seed,
                              .rank_count = simulation->ranks,
                              .thread_count = simulation->ranks * (simulation->threads ? 2 : 1),
                              .threads = calloc(2 * count, sizeof *machine.threads),
                              .names = {.catalog = catalog_create()},
                              .neighbours = calloc(count, sizeof(void *)),
                              .error = error};
    if (!chunk_bytes || chunk_bytes > WRITER_CHUNK_BYTES)
        chunk_bytes = WRITER_CHUNK_BYTES;
    machine.target =
        (struct writer_target){folder, &machine.names, chunk_bytes, simulation->compressed};
    if (machine.threads && machine.names.catalog && machine.neighbours)
        run(&machine);
    else
        machine.failed = error_set(error, "out of memory");
    *truth = machine.truth;
    catalog_destroy(machine.names.catalog);
    free(machine.neighbours);
    free(machine.threads);
    return machine.failed ? -1 : 0;
}
