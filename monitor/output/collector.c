#include "monitor/output/collector.h"

#include "monitor/engine/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

struct address {
    struct sockaddr_un name;
    socklen_t length; /* 0 if there is no collector */
};

static pthread_mutex_t send_lock = PTHREAD_MUTEX_INITIALIZER;
static int connection = -1;
static bool send_failed;

static struct {
    bool is_running;
    pthread_t thread;
    struct chunk_file *file;
    struct pollfd *ranks;
    size_t rank_count;
} collector;

static bool receive_all(int descriptor, void *bytes, size_t size)
{
    return !size || recv(descriptor, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool take_chunk(int descriptor, struct scratch *room)
{
    struct chunk_header header;
    if (!receive_all(descriptor, &header, sizeof header) ||
        header.span_bytes - header.stored_bytes >= 8 ||
        !scratch_reserve(room, header.stored_bytes) ||
        !receive_all(descriptor, room->memory, header.stored_bytes))
        return false;
    chunk_file_append(collector.file, &header, room->memory);
    return true;
}

static void hang_up(struct pollfd *rank)
{
    shutdown(rank->fd, SHUT_RDWR);
    close(rank->fd);
    rank->fd = -1;
}

static void *collect(void *unused)
{
    struct scratch room = {0};
    for (size_t left = collector.rank_count; left;) {
        if (poll(collector.ranks, collector.rank_count, -1) < 0)
            continue;
        for (struct pollfd *rank = collector.ranks; rank < collector.ranks + collector.rank_count;
             rank++)
            if (rank->revents && !take_chunk(rank->fd, &room)) {
                hang_up(rank);
                left--;
            }
    }
    free(room.memory);
    return unused;
}

/* The kernel picks an unused abstract name, which leaves nothing in the file system. */
static int listen_locally(struct address *address, int backlog)
{
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr *name = (struct sockaddr *)&address->name;
    socklen_t length = sizeof address->name;
    name->sa_family = AF_UNIX;
    if (listener >= 0 && bind(listener, name, sizeof name->sa_family) == 0 &&
        listen(listener, backlog) == 0 && getsockname(listener, name, &length) == 0)
        address->length = length;
    return listener;
}

static bool is_ours(int descriptor)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           peer.uid == geteuid();
}

/*
 * Nobody is accepted until all have asked, and the kernel may cap the queue (at 128 before Linux
 * 5.4). So a rank that finds it full must not wait.
 */
static int connect_locally(const struct address *address)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0 ||
        (connect(descriptor, (const struct sockaddr *)&address->name, address->length) == 0 &&
         is_ours(descriptor) && fcntl(descriptor, F_SETFL, 0) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

static void start_collecting(int listener, int node_size)
{
    collector.ranks = monitor_allocate((size_t)node_size * sizeof *collector.ranks);
    for (int descriptor; collector.ranks && collector.rank_count < (size_t)node_size &&
                         (descriptor = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        if (is_ours(descriptor))
            collector.ranks[collector.rank_count++] = (struct pollfd){descriptor, POLLIN, 0};
        else
            close(descriptor);
    }
    collector.is_running = collector.ranks && monitor_spawn(&collector.thread, collect, NULL);
    for (size_t index = 0; !collector.is_running && collector.ranks && index < collector.rank_count;
         index++)
        hang_up(&collector.ranks[index]);
}

bool collector_connect(MPI_Comm world, struct chunk_file *(*create_file)(void))
{
    MPI_Comm node;
    int node_rank = 0, node_size = 1, listener = -1;
    struct address address = {0};
    if (PMPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node) != MPI_SUCCESS)
        return false;
    PMPI_Comm_rank(node, &node_rank);
    PMPI_Comm_size(node, &node_size);
    if (node_rank == 0) {
        collector.file = create_file();
        listener = listen_locally(&address, node_size);
    }
    PMPI_Bcast(&address, sizeof address, MPI_BYTE, 0, node);

    connection = address.length ? connect_locally(&address) : -1;
    PMPI_Barrier(node);
    PMPI_Comm_free(&node);
    if (listener >= 0) {
        start_collecting(listener, node_size);
        close(listener);
    }
    return connection >= 0;
}

static void send_all(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !send_failed;) {
        ssize_t sent = send(connection, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EINTR) {
            send_failed = true;
            monitor_fault("cannot reach the collecting rank: %s", strerror(errno));
        }
    }
}

void collector_send(const struct chunk_header *header, const void *stored)
{
    pthread_mutex_lock(&send_lock);
    send_all(header, sizeof *header);
    send_all(stored, header->stored_bytes);
    pthread_mutex_unlock(&send_lock);
}

void collector_disconnect(int patience_s)
{
    /* Unlike close, this also acts on the copies that forked children hold. */
    if (connection >= 0)
        shutdown(connection, SHUT_WR);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += patience_s;
    if (collector.is_running)
        pthread_timedjoin_np(collector.thread, NULL, &deadline);
}
