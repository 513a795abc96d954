/*
 * Runs the threads in the order of time. A packet leaves through its rank's port, crosses a shared
 * uplink if it leaves its cabinet, and comes in through the receiver's port. Each serves one packet
 * at a time. Jitter is drawn by the packet, and not by the run, so both runs meet the same.
 */
#include "core/base/map.h"
#include "core/base/random.h"
#include "tests/simulate/program.h"

#include <math.h>
#include <stdlib.h>

enum {
    CABINET_RANKS = 8,
    LATE_ONE_IN = 100,
};

#define WIRE_NS 200.0   /* within a cabinet */
#define UPLINK_NS 150.0 /* more, between two */
#define LATE_FACTOR 4.0
#define PORT_GAP_NS 30.0
#define UPLINK_GAP_NS 15.0
#define BYTE_NS 0.005
#define PUT_NS 40.0
#define TAKE_NS 80.0
#define PROGRESS_NS 20.0 /* a blocked call looks for packets this often */

struct runner {
    struct round round;
    uint64_t round_number;
    size_t next;
    uint64_t awaited; /* the key that it is blocked on, or 0 */
    bool tested;
    double work_ns;
};

struct network {
    struct machine *machine;
    uint64_t round_count;
    struct runner *runners;
    double *out_free_ns, *in_free_ns, *uplink_free_ns;
    struct map arrivals; /* 1 more than a packet's time, by thread and key */
    uint32_t *heap;      /* the threads that can go on, the earliest first */
    size_t heap_count;
};

static double time_of(const struct network *network, size_t place)
{
    return network->machine->threads[network->heap[place]].now_ns;
}

static void heap_push(struct network *network, uint32_t thread)
{
    size_t place = network->heap_count++;
    for (; place && network->machine->threads[thread].now_ns < time_of(network, (place - 1) / 2);
         place = (place - 1) / 2)
        network->heap[place] = network->heap[(place - 1) / 2];
    network->heap[place] = thread;
}

static uint32_t heap_pop(struct network *network)
{
    uint32_t first = network->heap[0];
    size_t count = --network->heap_count, place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && time_of(network, child + 1) < time_of(network, child);
        if (time_of(network, count) <= time_of(network, child))
            break;
        network->heap[place] = network->heap[child];
    }
    network->heap[place] = network->heap[count];
    return first;
}

/* From 0.75 to 1.25 times as long. */
static double jittered(double ns, uint64_t *random)
{
    return floor(ns * (0.75 + random_unit(random) / 2));
}

/* Gives when the packet is through. */
static double pass(double *free_ns, double ns, double busy_ns)
{
    return *free_ns = fmax(*free_ns, ns) + busy_ns;
}

static void put(struct network *network, uint32_t thread, const struct instruction *packet,
                uint64_t *random)
{
    struct machine *machine = network->machine;
    uint32_t rank = thread % machine->rank_count, receiver = thread - rank + packet->peer;
    double bytes_ns = floor((double)packet->amount * BYTE_NS), wire_ns = WIRE_NS;
    double *now_ns = &machine->threads[thread].now_ns;
    double ns = pass(&network->out_free_ns[rank], *now_ns, PORT_GAP_NS + bytes_ns) - bytes_ns;
    if (rank / CABINET_RANKS != packet->peer / CABINET_RANKS) {
        ns = pass(&network->uplink_free_ns[rank / CABINET_RANKS], ns, UPLINK_GAP_NS);
        wire_ns += UPLINK_NS;
    }
    ns = pass(&network->in_free_ns[packet->peer], ns, PORT_GAP_NS + bytes_ns);
    ns += jittered(wire_ns * (random_below(random, LATE_ONE_IN) ? 1 : LATE_FACTOR), random);
    *now_ns += jittered(PUT_NS, random) + bytes_ns;
    if (!packet->key)
        return;
    machine->failed |= !map_put(&network->arrivals, (struct map_key){receiver, packet->key, 0},
                                (void *)(uintptr_t)(ns + 1));
    if (network->runners[receiver].awaited == packet->key) {
        network->runners[receiver].awaited = 0;
        heap_push(network, receiver);
    }
}

static double arrival_ns(const struct network *network, uint32_t thread, uint64_t key)
{
    uintptr_t ns = (uintptr_t)map_get(&network->arrivals, (struct map_key){thread, key, 0});
    return ns ? (double)(ns - 1) : INFINITY;
}

static void take(struct network *network, uint32_t thread, uint64_t key, uint64_t *random)
{
    double *now_ns = &network->machine->threads[thread].now_ns;
    double early_ns = fmax(arrival_ns(network, thread, key) - *now_ns, 0);
    *now_ns += PROGRESS_NS * ceil(early_ns / PROGRESS_NS) + jittered(TAKE_NS, random);
    map_take(&network->arrivals, (struct map_key){thread, key, 0});
}

static void test(struct network *network, uint32_t thread, const struct instruction *instruction,
                 const struct operation *operations, uint64_t *random)
{
    struct machine *machine = network->machine;
    struct runner *runner = &network->runners[thread];
    bool there = arrival_ns(network, thread, instruction->key) <= machine->threads[thread].now_ns;
    machine_enter(machine, thread);
    if ((runner->tested = there))
        take(network, thread, instruction->key, random);
    else
        machine->threads[thread].now_ns += POLL_NS;
    machine_leave(machine, thread, operations + there,
                  there ? instruction->operation_count - 1 : 1);
}

/* False if the thread must wait for a packet, or for others to catch up. */
static bool execute(struct network *network, uint32_t thread, const struct instruction *instruction)
{
    struct machine *machine = network->machine;
    struct runner *runner = &network->runners[thread];
    const struct operation *operations = runner->round.operations + instruction->first_operation;
    double *now_ns = &machine->threads[thread].now_ns;
    uint64_t random = random_mix(random_mix(machine->simulation->seed + runner->round_number) +
                                 ((uint64_t)thread << 32) + runner->next);
    if ((instruction->kind == DO_PUT || instruction->kind == DO_TEST) && network->heap_count &&
        time_of(network, 0) < *now_ns) {
        heap_push(network, thread);
        return false;
    }
    if ((instruction->kind == DO_AWAIT || instruction->kind == DO_SPIN) &&
        isinf(arrival_ns(network, thread, instruction->key))) {
        runner->awaited = instruction->key;
        return false;
    }
    switch (instruction->kind) {
    case DO_WORK:
        *now_ns += (double)instruction->amount;
        runner->work_ns += (double)instruction->amount;
        break;
    case DO_ENTER:
        machine_enter(machine, thread);
        break;
    case DO_BUSY:
        *now_ns += jittered((double)instruction->amount, &random);
        break;
    case DO_PUT:
        put(network, thread, instruction, &random);
        break;
    case DO_AWAIT:
        take(network, thread, instruction->key, &random);
        break;
    case DO_LEAVE:
        machine_leave(machine, thread, operations, instruction->operation_count);
        break;
    case DO_SPIN:
        machine_poll(machine, thread, operations, arrival_ns(network, thread, instruction->key));
        break;
    case DO_TEST:
        if (!runner->tested)
            test(network, thread, instruction, operations, &random);
        break;
    case DO_UNLESS_TESTED:
        runner->next += runner->tested ? instruction->amount : 0;
        runner->tested = false;
        break;
    }
    runner->next++;
    return true;
}

static void run_thread(struct network *network, uint32_t thread)
{
    struct runner *runner = &network->runners[thread];
    do
        while (runner->next == runner->round.count) {
            if (runner->round_number == network->round_count || network->machine->failed)
                return;
            round_write(&runner->round, network->machine, thread, runner->round_number++);
            network->machine->truth.messages +=
                network->machine->monitored * runner->round.messages;
            runner->next = 0;
        }
    while (execute(network, thread, &runner->round.instructions[runner->next]));
}

static uint64_t count_rounds(struct machine *machine, struct round *round)
{
    uint64_t count = 0;
    for (uint64_t calls = 0;
         !machine->failed && calls < machine->simulation->calls * machine->rank_count; count++)
        for (uint32_t thread = 0; thread < machine->thread_count; thread++) {
            round_write(round, machine, thread, count);
            calls += round->calls;
        }
    round->count = 0;
    return count;
}

static void run(struct network *network)
{
    struct machine *machine = network->machine;
    network->round_count = count_rounds(machine, &network->runners->round);
    for (uint32_t thread = 0; thread < machine->thread_count; thread++)
        heap_push(network, thread);
    while (network->heap_count)
        run_thread(network, heap_pop(network));
    for (uint32_t thread = 0; thread < machine->thread_count; thread++) {
        const struct runner *runner = &network->runners[thread];
        double *work_s = machine->simulation->work_s;
        uint32_t rank = thread % machine->rank_count;
        if (runner->awaited && !machine->failed)
            machine->failed = error_set(machine->error, "simulated rank %u waits for ever", rank);
        if (work_s)
            work_s[rank] = fmax(thread == rank ? 0 : work_s[rank], runner->work_ns * SECONDS);
        free(runner->round.instructions);
        free(runner->round.operations);
    }
}

void network_run(struct machine *machine)
{
    size_t count = machine->rank_count;
    double *free_ns = calloc(3 * count, sizeof *free_ns);
    struct network network = {machine,
                              .runners = calloc(machine->thread_count, sizeof(struct runner)),
                              .heap = calloc(machine->thread_count, sizeof(uint32_t))};
    if (free_ns && network.runners && network.heap) {
        network.out_free_ns = free_ns;
        network.in_free_ns = free_ns + count;
        network.uplink_free_ns = free_ns + 2 * count;
        run(&network);
    } else {
        machine->failed = error_set(machine->error, "out of memory");
    }
    map_clear(&network.arrivals, NULL);
    free(free_ns);
    free(network.runners);
    free(network.heap);
}
