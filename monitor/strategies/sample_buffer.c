#include "monitor/strategies/sample_buffer.h"

#include "core/base/clock.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    COST_SAMPLES = 15,
    /* At a tenth of this the kernel's path stays warm, and a sample costs a third less. */
    COST_PERIOD_NS = 1000000,
    COST_PATIENCE_NS = 500000000,
};

/* Descriptors are the program's first: a thread goes unsampled before it takes the upper half. */
static bool is_spare(int descriptor)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) < 0 || (rlim_t)descriptor < limit.rlim_cur / 2;
}

int sample_buffer_open(struct sample_buffer *buffer, pid_t task, uint64_t period_ns)
{
    /* A software clock, and no kernel addresses: this needs no counters and no privilege. */
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period_ns,
                                    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                    .disabled = true,
                                    .exclude_kernel = true,
                                    .exclude_hv = true,
                                    .use_clockid = true,
                                    .clockid = CLOCK_MONOTONIC};
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), data_bytes = page_bytes;
    size_t each_bytes = sizeof(struct perf_event_header) + sizeof(struct kernel_sample);
    while (data_bytes / each_bytes * period_ns < SAMPLE_BUFFER_MS * 1000000ULL)
        data_bytes *= 2;
    int descriptor = (int)syscall(SYS_perf_event_open, &event, task, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return errno;
    errno = EMFILE;
    void *page = is_spare(descriptor) ? mmap(NULL, page_bytes + data_bytes, PROT_READ | PROT_WRITE,
                                             MAP_SHARED, descriptor, 0)
                                      : MAP_FAILED;
    if (page == MAP_FAILED) {
        int code = errno == EPERM ? ENOMEM : errno; /* past the limit on locked memory */
        close(descriptor);
        return code;
    }
    *buffer = (struct sample_buffer){descriptor, page, page_bytes + data_bytes, 0};
    return 0;
}

void sample_buffer_close(struct sample_buffer *buffer)
{
    /* A forked child's copy of the descriptor would keep the timer going. */
    sample_buffer_run(buffer, false);
    munmap(buffer->page, buffer->mapped_bytes);
    close(buffer->descriptor);
    buffer->page = NULL;
}

void sample_buffer_run(const struct sample_buffer *buffer, bool running)
{
    ioctl(buffer->descriptor, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* Records are made of whole words, and may wrap around. */
static uint64_t word_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    const char *data = (const char *)page + page->data_offset;
    return *(const uint64_t *)(const void *)(data + (position & (page->data_size - 1)));
}

bool sample_buffer_take(struct sample_buffer *buffer, struct kernel_sample *sample)
{
    struct perf_event_mmap_page *page = buffer->page;
    for (uint64_t at;
         (at = page->data_tail) < __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);) {
        struct perf_event_header header;
        memcpy(&header, &(uint64_t){word_at(page, at)}, sizeof header);
        uint64_t first = word_at(page, at + 8), second = word_at(page, at + 16);
        __atomic_store_n(&page->data_tail, at + header.size, __ATOMIC_RELEASE);
        if (header.type == PERF_RECORD_SAMPLE) {
            *sample = (struct kernel_sample){first, second};
            return true;
        }
        buffer->lost +=
            header.type == PERF_RECORD_LOST ? second : header.type == PERF_RECORD_THROTTLE;
    }
    return false;
}

uint64_t sample_buffer_watched_ns(const struct sample_buffer *buffer)
{
    uint64_t ns;
    return read(buffer->descriptor, &ns, sizeof ns) == sizeof ns ? ns : 0;
}

static int compare(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

int sample_cost_measure(struct sample_cost *cost)
{
    struct sample_buffer buffer = {0};
    struct kernel_sample sample;
    uint64_t gaps_ns[COST_SAMPLES];
    size_t count = 0;
    int code = sample_buffer_open(&buffer, 0, COST_PERIOD_NS);
    if (!buffer.page)
        return code;
    *cost = (struct sample_cost){0};
    sample_buffer_run(&buffer, true);
    /* A sample came after the last look, and so after the reading before that one. */
    uint64_t start_ns = clock_monotonic_ns(), from_ns = start_ns, last_ns = start_ns;
    while (count < COST_SAMPLES && last_ns - start_ns < COST_PATIENCE_NS) {
        bool has_sample = sample_buffer_take(&buffer, &sample);
        uint64_t now_ns = clock_monotonic_ns();
        if (has_sample) {
            gaps_ns[count++] = now_ns - from_ns;
            uint64_t own_ns = sample.time_ns + (uint64_t)cost->clock_offset_ns;
            if (own_ns + COST_PERIOD_NS < from_ns || own_ns > now_ns + COST_PERIOD_NS)
                cost->clock_offset_ns = (int64_t)(from_ns / 2 + now_ns / 2 - sample.time_ns);
        }
        from_ns = last_ns;
        last_ns = now_ns;
    }
    sample_buffer_close(&buffer);
    qsort(gaps_ns, count, sizeof *gaps_ns, compare);
    if (count) {
        cost->ns = gaps_ns[count / 2];
        cost->error_ns = (gaps_ns[count - 1 - count / 4] - gaps_ns[count / 4]) / 2;
    }
    return 0;
}
