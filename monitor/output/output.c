#include "monitor/output/output.h"

#include "monitor/engine/monitor.h"
#include "monitor/output/collector.h"
#include "monitor/output/mover.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Shared mappings are slow on a network file system, and can stall. */
static const struct file_system {
    uint32_t magic;
    bool is_remote;
    const char *name;
} file_systems[] = {
    {0xef53, false, "ext4"},      {0x58465342, false, "xfs"},   {0x01021994, false, "tmpfs"},
    {0x9123683e, false, "btrfs"}, {0x2fc12fc1, false, "zfs"},   {0x794c7630, false, "overlay"},
    {0x6969, true, "nfs"},        {0x0bd00bd0, true, "lustre"}, {0x47504653, true, "gpfs"},
    {0x19830326, true, "beegfs"}, {0x00c36400, true, "ceph"},   {0xaad7aaea, true, "panfs"},
    {0xff534d42, true, "cifs"},   {0xfe534d42, true, "smb2"},   {0x65735546, true, "fuse"},
    {0, false, "other"},
};

static const struct file_system *file_system;
static char stage[PATH_MAX];
static struct chunk_file rank_file = {.lock = PTHREAD_MUTEX_INITIALIZER};
static struct chunk_file node_file = {.lock = PTHREAD_MUTEX_INITIALIZER};
static pthread_once_t rank_file_once = PTHREAD_ONCE_INIT;
static bool has_collector;

void output_locate(const char *path, char absolute[PATH_MAX])
{
    char here[PATH_MAX] = "";
    if (*path == '/' || !getcwd(here, sizeof here) ||
        snprintf(absolute, PATH_MAX, "%s/%s", here, path) >= PATH_MAX)
        snprintf(absolute, PATH_MAX, "%s", path);
}

static void create_rank_file(void)
{
    chunk_file_create(&rank_file, monitor.folder, "rank", monitor.rank, *stage ? stage : NULL);
}

struct chunk_file *output_file(void)
{
    pthread_once(&rank_file_once, create_rank_file);
    return &rank_file;
}

static void choose_stage(void)
{
    struct statfs status = {0};
    statfs(monitor.folder, &status);
    for (file_system = file_systems; file_system->magic; file_system++)
        if (file_system->magic == (uint32_t)status.f_type)
            break;
    const char *temporary = getenv("TMPDIR");
    if (monitor.stage) {
        output_locate(monitor.stage, stage);
        mkdir(stage, 0700);
    } else if (file_system->is_remote) {
        output_locate(temporary && *temporary ? temporary : "/tmp", stage);
    }
}

static struct chunk_file *create_node_file(void)
{
    chunk_file_create(&node_file, monitor.folder, "node", monitor.rank, *stage ? stage : NULL);
    return &node_file;
}

bool output_is_taken(void)
{
    char path[PATH_MAX + 32];
    for (const char *const *kind = (const char *[]){"rank", "node", NULL}; *kind; kind++) {
        snprintf(path, sizeof path, "%s/%s-0" RECORDING_SUFFIX, monitor.folder, *kind);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static void for_both_files(void (*act)(struct chunk_file *file))
{
    sigset_t former;
    monitor_hold_signals(&former);
    act(&rank_file);
    act(&node_file);
    monitor_release_signals(&former);
}

void output_move(void)
{
    for_both_files(chunk_file_move);
}

static void publish(void)
{
    for_both_files(chunk_file_publish);
}

void output_keep_moving(void)
{
    if (!rank_file.mirror && !node_file.mirror)
        return;
    output_move();
    mover_start(output_move, publish);
}

void output_open(MPI_Comm world)
{
    mkdir(monitor.folder, 0777);
    choose_stage();
    bool wants_collector = false;
    for (size_t index = 0; index < monitor.layer_count; index++)
        wants_collector |= monitor.layers[index].sink && monitor.layers[index].sink->uses_collector;
    if (wants_collector && world != MPI_COMM_NULL)
        has_collector = collector_connect(world, create_node_file);
}

void output_append(struct chunk_header *header, const void *stored, size_t stored_bytes,
                   size_t raw_bytes)
{
    header->span_bytes = (uint32_t)(stored_bytes + 7) / 8 * 8;
    chunk_seal(header, stored, stored_bytes, raw_bytes);
    if (has_collector)
        collector_send(header, stored);
    else
        chunk_file_append(output_file(), header, stored);
}

void output_close(enum output_ending ending)
{
    collector_disconnect(ending == OUTPUT_FINISHED ? 600 : 1);
    publish();
    mover_stop();
}

void output_note_fault(const char *text)
{
    chunk_file_note_fault(rank_file.is_open ? &rank_file : &node_file, text);
}

const char *output_file_system(void)
{
    return file_system->name;
}
