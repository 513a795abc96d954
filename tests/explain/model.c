#include "tests/explain/model.h"

#include "analysis/recording/format.h"
#include "core/base/random.h"
#include "core/files/folder.h"
#include "tests/simulate/machine.h"

#define HANDLING_NS 100.0 /* of a call that needs another, whether or not it waits */
#define LOCAL_NS 40.0

/* An instant, and whose computation lies on the longest path to it. */
struct position {
    double ns, path_work_ns[MODEL_RANKS];
    uint32_t rank;
};

struct execution {
    const struct program *model;
    const struct setting *setting;
    struct machine *machine; /* NULL unless it is being recorded */
    struct position points[MODEL_RANKS];
    struct outcome outcome;
};

static struct position enter(struct execution *execution, uint32_t rank)
{
    execution->points[rank].ns += execution->setting->probe_ns;
    return execution->points[rank];
}

static void record_call(struct machine *machine, const struct position *entry, double exit_ns,
                        uint32_t line, struct operation operation)
{
    uint32_t module = 0;
    catalog_module(machine->names.catalog, text_of("model"), text_of(""), &module, machine->error);
    catalog_site(machine->names.catalog, &(struct frame){module, line}, 1, &operation.site,
                 machine->error);
    machine->threads[entry->rank].enter_ns = entry->ns;
    machine->threads[entry->rank].now_ns = exit_ns;
    machine_leave(machine, entry->rank, &operation, 1);
}

struct model_call {
    const char *function;
    enum action action;
    uint32_t line;
    int32_t peer;
    uint64_t bytes;
    const struct position *cause; /* NULL if it needs nobody */
    double flight_ns, copy_ns;
};

static void leave(struct execution *execution, const struct position *entry, struct model_call call)
{
    struct position *point = &execution->points[entry->rank];
    double exit_ns = entry->ns + (call.cause ? HANDLING_NS : LOCAL_NS);
    if (call.cause && call.line != execution->setting->excused_line) {
        exit_ns = fmax(exit_ns, call.cause->ns + call.flight_ns);
        if (call.cause->ns > entry->ns) {
            execution->outcome.wait_ns[call.line][call.cause->rank] += call.cause->ns - entry->ns;
            *point = *call.cause;
        }
    }
    double sends = call.action == ACTION_ALL_TO_ALL ? ceil(log2(execution->model->rank_count))
                                                    : call.action == ACTION_SEND;
    point->rank = entry->rank;
    point->ns =
        fmax(exit_ns + round(call.copy_ns), entry->ns + sends * execution->setting->overhead_ns);
    if (!execution->machine)
        return;
    struct operation operation =
        machine_operation(execution->machine, entry->rank, call.function, call.action);
    operation.peer = call.peer;
    operation.bytes = call.bytes;
    record_call(execution->machine, entry, point->ns, call.line, operation);
}

static double link_ns(const struct setting *setting, bool remote, double changed_ns, double own_ns)
{
    return changed_ns > 0 && (remote || !setting->hosts) ? changed_ns : own_ns;
}

static void pass_message(struct execution *execution, const struct statement *step)
{
    const struct setting *setting = execution->setting;
    bool remote = setting->hosts && setting->hosts[step->rank] != setting->hosts[step->receiver];
    bool large = step->size >= MODEL_LARGE_BYTES;
    double latency_ns = link_ns(setting, remote, setting->latency_ns, MODEL_LATENCY_NS);
    double bytes_ns =
        (double)step->size * link_ns(setting, remote, setting->byte_ns, MODEL_BYTE_NS);
    double flight_ns = latency_ns + (large ? 0 : floor(bytes_ns)), copy_ns = large ? bytes_ns : 0;
    struct position sent = enter(execution, step->rank), posted = enter(execution, step->receiver);
    leave(execution, &sent,
          (struct model_call){"MPI_Send", ACTION_SEND, step->line, (int32_t)step->receiver,
                              step->size, large ? &posted : NULL, flight_ns, copy_ns});
    leave(execution, &posted,
          (struct model_call){"MPI_Recv", ACTION_RECEIVE, step->line + 1, (int32_t)step->rank,
                              step->size, &sent, flight_ns, copy_ns});
}

/* A tree within each host, and another between them. */
static double allreduce_flight_ns(const struct execution *execution)
{
    const struct setting *setting = execution->setting;
    uint32_t count = execution->model->rank_count, hosts = 0;
    for (uint32_t rank = 0; rank < count; rank++)
        hosts |= 1U << (setting->hosts ? setting->hosts[rank] : rank);
    double steps = ceil(log2(count)), remote_steps = ceil(log2(__builtin_popcount(hosts)));
    return (steps - remote_steps) * MODEL_LATENCY_NS +
           remote_steps * link_ns(setting, true, setting->latency_ns, MODEL_LATENCY_NS);
}

static void meet(struct execution *execution, const struct statement *step)
{
    uint32_t count = execution->model->rank_count;
    struct position entries[MODEL_RANKS];
    for (uint32_t rank = 0; rank < count; rank++)
        entries[rank] = enter(execution, rank);
    for (uint32_t rank = 0; rank < count; rank++) {
        const struct position *last = NULL;
        for (uint32_t other = 0; other < count; other++)
            if (other != rank && (!last || entries[other].ns > last->ns))
                last = &entries[other];
        leave(execution, &entries[rank],
              (struct model_call){"MPI_Allreduce", ACTION_ALL_TO_ALL, step->line, PEER_NONE, 8,
                                  last, allreduce_flight_ns(execution), 0});
    }
}

static void compute(struct execution *execution, uint32_t rank, double ns)
{
    execution->points[rank].path_work_ns[rank] += ns;
    execution->outcome.work_ns[rank] += ns;
}

static void take_step(struct execution *execution, const struct statement *step)
{
    if (step->kind == STEP_WORK) {
        double speed = execution->setting->speeds[step->rank];
        double ns = (double)step->size / (speed > 0 ? speed : 1);
        execution->points[step->rank].ns += ns;
        compute(execution, step->rank, ns);
    } else if (step->kind == STEP_CHATTER) {
        struct position entry = enter(execution, step->rank);
        leave(execution, &entry,
              (struct model_call){"MPI_Comm_rank", ACTION_LOCAL, step->line, .peer = PEER_NONE});
        compute(execution, step->rank, LOCAL_NS);
    } else if (step->kind == STEP_MESSAGE) {
        pass_message(execution, step);
    } else {
        meet(execution, step);
    }
}

static struct outcome execute(struct execution execution)
{
    const struct program *model = execution.model;
    for (uint32_t rank = 0; rank < model->rank_count; rank++)
        execution.points[rank].rank = rank;
    for (size_t index = 0; index < model->rounds * model->step_count; index++)
        take_step(&execution, &model->steps[index % model->step_count]);
    for (uint32_t rank = 0; rank < model->rank_count; rank++) {
        const struct position *end = &execution.points[rank];
        if (execution.machine)
            execution.machine->threads[rank].now_ns = end->ns;
        if (end->ns <= execution.outcome.run_ns)
            continue;
        execution.outcome.run_ns = end->ns;
        for (uint32_t other = 0; other < model->rank_count; other++)
            execution.outcome.path_work_ns[other] = end->path_work_ns[other];
    }
    return execution.outcome;
}

struct outcome model_run(const struct program *model, const struct setting *setting)
{
    return execute((struct execution){.model = model, .setting = setting});
}

static void run_on_machine(struct machine *machine, const void *model)
{
    struct setting setting = {.probe_ns =
                                  machine->monitored ? (double)machine->simulation->before_ns : 0};
    execute((struct execution){.model = model, .setting = &setting, .machine = machine});
}

int model_record(const struct program *model, double probe_ns, const char *folder,
                 struct error *error)
{
    struct simulation simulation = {.ranks = model->rank_count,
                                    .before_ns = (uint64_t)probe_ns,
                                    .program = run_on_machine,
                                    .context = model};
    struct simulated_truth truth;
    folder_remove(folder);
    return simulate(&simulation, folder, &truth, error);
}

struct program model_draw(uint64_t seed, uint32_t rank_count, struct statement *steps,
                          size_t step_count)
{
    enum {
        MOST_WORK_NS = 40000,
    };
    uint64_t random = seed, paces = random_next(&random);
    for (struct statement *step = steps; step < steps + step_count; step++) {
        uint32_t rank = (uint32_t)random_below(&random, rank_count);
        uint32_t other =
            (rank + 1 + (uint32_t)random_below(&random, 2) % (rank_count - 1)) % rank_count;
        uint64_t dice = random_below(&random, 100), pace = 1 + (paces >> 2 * rank & 3);
        if (dice < 55)
            *step = (struct statement){STEP_WORK, rank,
                                       .size = 1 + pace * random_below(&random, MOST_WORK_NS)};
        else if (dice < 65)
            *step = (struct statement){STEP_CHATTER, rank, .line = 1};
        else if (dice < 90)
            *step = (struct statement){STEP_MESSAGE, rank, 2 + 2 * ((uint32_t)dice % 3), other, 8};
        else if (dice < 97)
            *step = (struct statement){STEP_MESSAGE, rank, 8, other, MODEL_LARGE_BYTES};
        else
            *step = (struct statement){STEP_ALLREDUCE, .line = 10};
    }
    return (struct program){rank_count, steps, step_count, 1};
}

enum {
    TRIAL_HOSTS = 3,
    TRIAL_STEPS = 80,
};

/* NaN if some host has too many ranks. */
static double time_allocation(const struct program *model, const struct host *hosts,
                              struct setting setting, const uint32_t *rank_hosts)
{
    uint32_t loads[TRIAL_HOSTS] = {0};
    setting.hosts = rank_hosts;
    for (uint32_t rank = 0; rank < model->rank_count; rank++) {
        if (++loads[rank_hosts[rank]] > hosts[rank_hosts[rank]].slots)
            return NAN;
        setting.speeds[rank] = hosts[rank_hosts[rank]].speed;
    }
    return model_run(model, &setting).run_ns;
}

static void try_all(const struct program *model, const struct host *hosts, struct setting setting,
                    struct allocation_trial *trial)
{
    uint32_t rank_hosts[MODEL_RANKS];
    for (uint32_t code = (uint32_t)lround(pow(TRIAL_HOSTS, model->rank_count)); code--;) {
        for (uint32_t rank = 0, digits = code; rank < model->rank_count; digits /= TRIAL_HOSTS)
            rank_hosts[rank++] = digits % TRIAL_HOSTS;
        double ns = time_allocation(model, hosts, setting, rank_hosts);
        trial->allocations += ns > 0;
        trial->best_ns = fmin(trial->best_ns, ns);
    }
    for (uint32_t rank = 0; rank < model->rank_count; rank++)
        rank_hosts[rank] = rank / hosts->slots;
    trial->in_order_ns = time_allocation(model, hosts, setting, rank_hosts);
}

int model_try_allocation(uint64_t seed, uint32_t rank_count, const char *folder,
                         struct allocation_trial *trial, struct error *error)
{
    struct statement steps[TRIAL_STEPS];
    struct program model = model_draw(seed, rank_count, steps, TRIAL_STEPS);
    struct host hosts[TRIAL_HOSTS];
    uint64_t random = ~seed;
    for (size_t index = 0; index < TRIAL_HOSTS; index++)
        hosts[index] =
            (struct host){"host", rank_count / TRIAL_HOSTS + 1, 0.5 + 2 * random_unit(&random)};
    struct setting setting = {.latency_ns = 1000 + 40000 * random_unit(&random),
                              .byte_ns = 0.02 + 0.1 * random_unit(&random)};
    const struct explanation_options options = {
        .supposition = &(struct supposition){.latency_s = setting.latency_ns * 1e-9,
                                             .bandwidth_bytes_per_s = 1e9 / setting.byte_ns},
        .hosts = hosts,
        .host_count = TRIAL_HOSTS,
    };
    struct recording *recording =
        model_record(&model, 500, folder, error) ? NULL : recording_open(folder, error);
    struct explanation *explanation =
        recording ? explanation_create(recording, &options, error) : NULL;
    if (explanation) {
        *trial = (struct allocation_trial){
            .chosen_ns =
                time_allocation(&model, hosts, setting, explanation->allocation->rank_hosts),
            .best_ns = INFINITY,
            .predicted_ns = explanation->allocation->net_s.value * 1e9,
            .replays = explanation->allocation->replays};
        try_all(&model, hosts, setting, trial);
    }
    int result = explanation ? 0 : -1;
    explanation_destroy(explanation);
    recording_close(recording);
    return result;
}
