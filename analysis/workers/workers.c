#include "analysis/workers/workers.h"

#include <stdlib.h>
#include <time.h>

struct envelope {
    uint64_t size_bytes, work_ns;
    struct workers_poll poll;
};

static uint64_t processor_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct workers *workers_create(const struct transport *transport, uint32_t own, uint32_t count)
{
    struct workers *workers = malloc(sizeof *workers);
    if (!workers)
        return NULL;
    *workers = (struct workers){own,
                                count,
                                .outgoing = calloc(count, sizeof *workers->outgoing),
                                .incoming = calloc(count, sizeof *workers->incoming),
                                .transport = transport,
                                .resumed_ns = processor_ns(),
                                .envelopes = calloc(2 * (size_t)count, sizeof *workers->envelopes),
                                .buffers = calloc(2 * (size_t)count, sizeof *workers->buffers)};
    if (workers->outgoing && workers->incoming && workers->envelopes && workers->buffers)
        return workers;
    workers_destroy(workers);
    return NULL;
}

void workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    for (uint32_t worker = 0; workers->outgoing && worker < workers->count; worker++)
        free(workers->outgoing[worker].bytes);
    free(workers->outgoing);
    free(workers->common.bytes);
    free(workers->incoming);
    free(workers->received.bytes);
    free(workers->envelopes);
    free(workers->buffers);
    free(workers);
}

/* The first half of `buffers` is what goes out. */
static int send_buffers(struct workers *workers, struct workers_poll *poll, struct error *error)
{
    struct envelope *sent = workers->envelopes, *announced = sent + workers->count;
    struct transport_buffer *outgoing = workers->buffers, *incoming = outgoing + workers->count;
    uint64_t work_ns = processor_ns() - workers->resumed_ns;
    workers->traffic.work_ns += work_ns;
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        sent[worker] = (struct envelope){outgoing[worker].size_bytes, work_ns, *poll};
        if (worker == workers->own)
            continue;
        workers->traffic.sent_bytes += outgoing[worker].size_bytes;
        workers->traffic.sent_parcels += outgoing[worker].size_bytes > 0;
    }
    workers->traffic.exchanges++;
    workers->transport->swap(sent, announced, sizeof *sent);
    size_t size_bytes = 1;
    *poll = (struct workers_poll){.least = UINT64_MAX};
    for (const struct envelope *each = announced; each < announced + workers->count; each++) {
        size_bytes += each->size_bytes;
        work_ns = each->work_ns > work_ns ? each->work_ns : work_ns;
        poll->least = each->poll.least < poll->least ? each->poll.least : poll->least;
        for (size_t index = 0; index < sizeof poll->sums / sizeof *poll->sums; index++)
            poll->sums[index] += each->poll.sums[index];
    }
    if (size_bytes > workers->received.capacity && !parcel_grow(&workers->received, size_bytes))
        return error_set(error, "out of memory");
    char *at = workers->received.bytes;
    for (uint32_t worker = 0; worker < workers->count; at += announced[worker++].size_bytes) {
        incoming[worker] = (struct transport_buffer){at, announced[worker].size_bytes};
        workers->incoming[worker] = (struct delivery){at, at + announced[worker].size_bytes};
    }
    workers->transport->deliver(outgoing, incoming);
    workers->traffic.slowest_work_ns += work_ns;
    workers->resumed_ns = processor_ns();
    return 0;
}

int workers_exchange(struct workers *workers, struct workers_poll *poll, struct error *error)
{
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        struct parcel *parcel = &workers->outgoing[worker];
        if (parcel->out_of_memory)
            return error_set(error, "out of memory");
        workers->buffers[worker] = (struct transport_buffer){parcel->bytes, parcel->size_bytes};
        parcel->size_bytes = 0;
    }
    return send_buffers(workers, poll, error);
}

static int send_common(struct workers *workers, uint32_t receivers, struct error *error)
{
    struct parcel *common = &workers->common;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        workers->buffers[worker] =
            (struct transport_buffer){common->bytes, worker < receivers ? common->size_bytes : 0};
    int result = common->out_of_memory ? error_set(error, "out of memory")
                                       : send_buffers(workers, &(struct workers_poll){0}, error);
    free(common->bytes);
    *common = (struct parcel){0};
    return result;
}

int workers_share(struct workers *workers, struct error *error)
{
    return send_common(workers, workers->count, error);
}

int workers_gather(struct workers *workers, struct error *error)
{
    return send_common(workers, 1, error);
}

int workers_sum(struct workers *workers, uint64_t *numbers, size_t count, struct error *error)
{
    if (!workers)
        return 0;
    parcel_put(&workers->common, numbers, count * sizeof *numbers);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        for (size_t index = 0; worker != workers->own && index < count; index++) {
            uint64_t number;
            DELIVERY_TAKE(&workers->incoming[worker], number);
            numbers[index] += number;
        }
    return 0;
}
