/* Full buffers go to one background thread. A stream waits only if it gets too far ahead. */
#include "monitor/engine/monitor.h"
#include "monitor/output/buffer.h"

#include <stdlib.h>

enum {
    BUFFERS = 3,
};

struct job {
    struct buffer *buffer;
    bool is_waiting;
    struct job *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_once_t writer_once = PTHREAD_ONCE_INIT;
static struct job *first_job, **last_link = &first_job;
static bool has_writer;

static void *write_buffers(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!first_job)
            pthread_cond_wait(&changed, &lock);
        struct job *job = first_job;
        if (!(first_job = job->next))
            last_link = &first_job;
        pthread_mutex_unlock(&lock);
        buffer_write(job->buffer);
        pthread_mutex_lock(&lock);
        job->is_waiting = false;
        pthread_cond_broadcast(&changed);
    }
    return unused;
}

static void start_writer(void)
{
    pthread_t writer;
    has_writer = monitor_spawn(&writer, write_buffers, NULL);
    if (has_writer)
        pthread_detach(writer);
}

static void wait_for(const struct job *job)
{
    pthread_mutex_lock(&lock);
    while (job->is_waiting)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static struct chunk_header *open_next(struct stream *stream)
{
    pthread_once(&writer_once, start_writer);
    if (!stream->sink_state)
        stream->sink_state = monitor_allocate(BUFFERS * sizeof(struct job));
    if (!has_writer || !stream->sink_state)
        return NULL;
    struct job *job = (struct job *)stream->sink_state + stream->next_header.sequence % BUFFERS;
    wait_for(job);
    return buffer_open(stream, job->buffer);
}

static void hand_over(struct stream *stream)
{
    struct job *job = (struct job *)stream->sink_state + stream->chunk->sequence % BUFFERS;
    pthread_mutex_lock(&lock);
    *job = (struct job){.buffer = buffer_take(stream), .is_waiting = true};
    *last_link = job;
    last_link = &job->next;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void finish(struct stream *stream)
{
    struct job *jobs = stream->sink_state;
    for (size_t index = 0; jobs && index < BUFFERS; index++) {
        wait_for(&jobs[index]);
        free(jobs[index].buffer);
    }
    free(jobs);
}

const struct sink thread_sink = {
    .name = "thread", .open = open_next, .close = hand_over, .finish = finish};
