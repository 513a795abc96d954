/*
 * A foreign tool that rewrites linkage tables, as Caliper does, with the least of GOTCHA's
 * interface beneath it. It wraps MPI_Init when it is loaded, and the rest only then, unless $IDLE
 * is set.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    MOST_WRAPPERS = 4096,
    MOST_TOOLS = 8,
};

struct binding {
    const char *name;
    void *wrapper;
    void **handle;
};

static struct wrapper {
    const struct binding *binding;
    unsigned hash; /* of the name, as a sanitizer's strcmp is slow */
    int priority;
    void *wrappee;
} wrappers[MOST_WRAPPERS];
static size_t wrapper_count;

static struct tool {
    const char *name;
    int priority;
} tools[MOST_TOOLS];
static size_t tool_count;

static unsigned hash_of(const char *name)
{
    unsigned hash = 0;
    while (*name)
        hash = 31 * hash + (unsigned char)*name++;
    return hash;
}

/* The wrapper of that name with the highest priority below `bound`. */
static const struct wrapper *highest(const char *name, long bound)
{
    const struct wrapper *best = NULL;
    unsigned hash = hash_of(name);
    for (const struct wrapper *each = wrappers; each < wrappers + wrapper_count; each++)
        if (each->hash == hash && each->priority < bound &&
            (!best || each->priority > best->priority) && !strcmp(each->binding->name, name))
            best = each;
    return best;
}

static const void *dynamic_entry(const struct link_map *object, long tag)
{
    const ElfW(Dyn) *entry = object->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return (const void *)entry->d_un.d_ptr;
}

static void rewrite(const struct link_map *object, long table_tag, long size_tag)
{
    const ElfW(Sym) *symbols = dynamic_entry(object, DT_SYMTAB);
    const char *names = dynamic_entry(object, DT_STRTAB);
    const ElfW(Rela) *entries = dynamic_entry(object, table_tag);
    size_t count = (size_t)dynamic_entry(object, size_tag) / sizeof *entries;
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    for (const ElfW(Rela) *entry = entries; entry < entries + count; entry++) {
        const struct wrapper *first =
            highest(names + symbols[ELF64_R_SYM(entry->r_info)].st_name, LONG_MAX);
        uintptr_t place = object->l_addr + entry->r_offset;
        if (first && !mprotect((void *)(place - place % page_bytes), 1, PROT_READ | PROT_WRITE))
            *(void **)place = first->binding->wrapper;
    }
}

EXPORTED int gotcha_set_priority(const char *tool, int priority)
{
    tools[tool_count++] = (struct tool){tool, priority};
    return 0;
}

EXPORTED void *gotcha_get_wrappee(void *handle)
{
    return ((struct wrapper *)handle)->wrappee;
}

EXPORTED int gotcha_wrap(const struct binding *bindings, int count, const char *tool)
{
    int priority = -1;
    for (size_t index = 0; index < tool_count; index++)
        priority = strcmp(tools[index].name, tool) ? priority : tools[index].priority;
    for (const struct binding *binding = bindings; binding < bindings + count; binding++) {
        wrappers[wrapper_count] = (struct wrapper){binding, hash_of(binding->name), priority, NULL};
        *binding->handle = &wrappers[wrapper_count++];
    }
    for (struct wrapper *each = wrappers; each < wrappers + wrapper_count; each++) {
        const struct wrapper *next = highest(each->binding->name, each->priority);
        each->wrappee = next ? next->binding->wrapper : dlsym(RTLD_DEFAULT, each->binding->name);
    }
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        if (!*object->l_name || strstr(object->l_name, "/libmpitare-")) {
            rewrite(object, DT_JMPREL, DT_PLTRELSZ);
            rewrite(object, DT_RELA, DT_RELASZ);
        }
    return 0;
}

#define NEXT(name, handle) ((__typeof__(&(name)))gotcha_get_wrappee(handle))

static void *dlsym_handle, *init_handle, *send_handle, *finalize_handle;
static long sends;

static int wrapped_send(const void *data, int count, MPI_Datatype type, int peer, int tag,
                        MPI_Comm comm)
{
    sends++;
    return NEXT(MPI_Send, send_handle)(data, count, type, peer, tag, comm);
}

static int wrapped_finalize(void)
{
    fprintf(stderr, "the tool saw %ld sends\n", sends);
    return NEXT(MPI_Finalize, finalize_handle)();
}

static int wrapped_init(int *argc, char ***argv)
{
    static const struct binding rest[] = {{"MPI_Send", wrapped_send, &send_handle},
                                          {"MPI_Finalize", wrapped_finalize, &finalize_handle}};
    gotcha_wrap(rest, 2, "mock");
    return NEXT(MPI_Init, init_handle)(argc, argv);
}

/* GOTCHA's does the same, so that a program cannot look its way past a tool. */
static void *wrapped_dlsym(void *library, const char *name)
{
    const struct wrapper *first = highest(name, LONG_MAX);
    return first ? first->binding->wrapper : dlsym(library, name);
}

__attribute__((constructor)) static void load(void)
{
    static const struct binding early[] = {{"dlsym", wrapped_dlsym, &dlsym_handle},
                                           {"MPI_Init", wrapped_init, &init_handle}};
    gotcha_wrap(early, getenv("IDLE") ? 1 : 2, "mock");
}
