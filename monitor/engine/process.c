#include "monitor/engine/process.h"

#include "monitor/engine/deep_stack.h"
#include "monitor/engine/monitor.h"
#include "monitor/output/output.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_MODULES = 4096,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t sequence;
static uint8_t pending[4 * RECORD_MAX_BYTES];
static size_t pending_bytes;

static struct range {
    uintptr_t start, end;
} modules[MAX_MODULES];
static _Atomic size_t module_count;

static void flush(void)
{
    if (!pending_bytes)
        return;
    struct chunk_header header = {.magic = CHUNK_MAGIC,
                                  .rank = (uint32_t)monitor.rank,
                                  .thread = PROCESS_STREAM,
                                  .sequence = sequence++};
    output_append(&header, pending, pending_bytes, pending_bytes);
    pending_bytes = 0;
}

static void add(const struct record *record)
{
    if (pending_bytes + RECORD_MAX_BYTES > sizeof pending)
        flush();
    pending_bytes = (size_t)(record_encode(pending + pending_bytes, record) - pending);
}

void process_write(const struct record *record)
{
    sigset_t former;
    monitor_hold_signals(&former);
    pthread_mutex_lock(&lock);
    add(record);
    flush();
    pthread_mutex_unlock(&lock);
    monitor_release_signals(&former);
}

void process_write_rate(void)
{
    process_write(&(struct record){RECORD_RATE, .rate = {(uint64_t)(monitor.ticks_per_ns * 1e9)}});
}

static bool is_known(uintptr_t address)
{
    for (size_t index = 0, count = module_count; index < count; index++)
        if (address >= modules[index].start && address < modules[index].end)
            return true;
    return false;
}

static struct text find_build_id(const char *notes, size_t size_bytes)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size_bytes;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = at + sizeof *note + (note->n_namesz + 3) / 4 * 4;
        at = content + (note->n_descsz + 3) / 4 * 4;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" && at <= size_bytes)
            return (struct text){notes + content, note->n_descsz};
    }
    return (struct text){0};
}

static int add_module(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct module_record module = {.bias = object->dlpi_addr, .start = UINT64_MAX};
    for (size_t index = 0; index < object->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module.start = start < module.start ? start : module.start;
            module.end = start + segment->p_memsz;
        }
        if (segment->p_type == PT_NOTE && !module.build_id.length)
            module.build_id = find_build_id((const char *)start, segment->p_memsz);
    }
    if (!module.end || is_known(module.start) || module_count == MAX_MODULES)
        return 0;
    char path[PATH_MAX];
    const char *name = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
    module.path = text_of(realpath(name, path) ? path : name);
    add(&(struct record){RECORD_MODULE, .module = module});
    modules[module_count] = (struct range){module.start, module.end};
    module_count++;
    return 0;
}

static void add_new_modules(void *unused)
{
    sigset_t former;
    monitor_hold_signals(&former);
    pthread_mutex_lock(&lock);
    dl_iterate_phdr(add_module, unused);
    flush();
    pthread_mutex_unlock(&lock);
    monitor_release_signals(&former);
}

void process_note_address(uintptr_t address)
{
    if (!is_known(address))
        deep_stack_call(add_new_modules, NULL);
}

char *process_read_start(const char *path, char *text, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    while (length > 0 && !text[length - 1])
        length--;
    text[length > 0 ? length : 0] = '\0';
    while (length-- > 0)
        if (!text[length])
            text[length] = ' ';
    return text;
}

static struct text first_line(const char *text)
{
    return (struct text){text, strcspn(text, "\n")};
}

void process_describe(uint64_t run_id)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    char host[256] = "", boot_id[64], processors[1024], command[768];
    int length = 0;
    gethostname(host, sizeof host - 1);
    PMPI_Get_library_version(library, &length);
    const char *model =
        strstr(process_read_start("/proc/cpuinfo", processors, sizeof processors), "model name");
    model = model ? strstr(model, ": ") : NULL;

    struct process_record process = {
        .run_id = run_id,
        .world_size = (uint64_t)monitor.world_size,
        .flags =
            (monitor.gauged ? PROCESS_GAUGED : 0U) | (monitor.is_threaded ? PROCESS_THREADED : 0U),
        .unix_time_s = (uint64_t)time(NULL),
        .monitor = text_of(monitor.spec->text),
        .label = text_of(monitor.spec->label),
        .host = text_of(host),
        .boot_id = first_line(
            process_read_start("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id)),
        .processor = first_line(model ? model + 2 : ""),
        .clock = text_of(clock_source_name(monitor.clock)),
        .mpi_library = first_line(library),
        .command = text_of(process_read_start("/proc/self/cmdline", command, sizeof command)),
        .file_system = text_of(output_file_system()),
    };
    process_write(&(struct record){RECORD_PROCESS, .process = process});
    process_write_rate();
    add_new_modules(NULL);
}
