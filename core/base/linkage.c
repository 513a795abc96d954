#include "core/base/linkage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct list {
    struct object *objects;
    size_t count, capacity;
};

static int note_object(struct dl_phdr_info *info, size_t size, void *context)
{
    struct list *list = context;
    (void)size;
    if (list->count < list->capacity)
        list->objects[list->count] =
            (struct object){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    list->count++;
    return 0;
}

struct object *linkage_list(void)
{
    struct list counted = {0};
    dl_iterate_phdr(note_object, &counted);
    struct list list = {calloc(counted.count + 1, sizeof *list.objects), 0, counted.count};
    if (list.objects)
        dl_iterate_phdr(note_object, &list);
    return list.objects;
}

/* The first of its type that holds the address, or with address 0 just the first. */
static const ElfW(Phdr) *
    find_segment(const struct object *object, uint32_t type, uintptr_t address)
{
    for (size_t index = 0; index < object->segment_count; index++) {
        const ElfW(Phdr) *segment = &object->segments[index];
        if (segment->p_type == type &&
            (!address || address - object->bias - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

bool linkage_holds(const struct object *object, const void *address)
{
    return address && find_segment(object, PT_LOAD, (uintptr_t)address);
}

/* Makes a stretch of one segment writable, or leaves it again as the loader did. */
static bool set_writable(const struct object *object, void *start, size_t size_bytes, bool writable)
{
    uintptr_t address = (uintptr_t)start, page_mask = ~((uintptr_t)getpagesize() - 1);
    const ElfW(Phdr) *segment = find_segment(object, PT_LOAD, address);
    const ElfW(Phdr) *sealed = find_segment(object, PT_GNU_RELRO, 0);
    if (!segment)
        return false;
    /* The loader rounds both ends down. */
    bool is_sealed = sealed && address >= ((object->bias + sealed->p_vaddr) & page_mask) &&
                     address < ((object->bias + sealed->p_vaddr + sealed->p_memsz) & page_mask);
    if (segment->p_flags & PF_W && !is_sealed)
        return true;
    int access =
        PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0);
    return !mprotect((void *)(address & page_mask), size_bytes + (address & ~page_mask), access);
}

bool linkage_unseal(const struct reference *reference)
{
    return set_writable(reference->from, reference->slot, sizeof *reference->slot, true);
}

static uintptr_t read_number(const struct object *object, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC, 0);
    const ElfW(Dyn) *entry = segment ? (void *)(object->bias + segment->p_vaddr) : NULL;
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the bias itself, unless the dynamic section is read-only. */
static void *find_table(const struct object *object, ElfW(Sxword) tag)
{
    uintptr_t address = read_number(object, tag);
    return (void *)(address && address < object->bias ? address + object->bias : address);
}

void linkage_rebind(const struct object *object,
                    const void *(*choose)(const struct reference *reference, const void *context),
                    const void *context)
{
    static const ElfW(Sxword) tags[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const ElfW(Sym) *symbols = find_table(object, DT_SYMTAB);
    const char *names = find_table(object, DT_STRTAB);
    /* 64-bit processors all use this kind of relocation. */
    if (sizeof(void *) != sizeof(Elf64_Addr) || !symbols || !names)
        return;
    for (size_t table = 0; table < sizeof tags / sizeof *tags; table++) {
        const Elf64_Rela *relocations = find_table(object, tags[table][0]);
        size_t count = relocations ? read_number(object, tags[table][1]) / sizeof *relocations : 0;
        for (size_t index = 0; index < count; index++) {
            const Elf64_Rela *relocation = &relocations[index];
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
            if (symbol == symbols || symbol->st_shndx != SHN_UNDEF ||
                ELF64_ST_TYPE(symbol->st_info) == STT_TLS)
                continue;
            void *slot = (void *)(object->bias + relocation->r_offset);
            uintptr_t address, addend = (uintptr_t)relocation->r_addend;
            memcpy(&address, slot, sizeof address);
            struct reference reference = {object, names + symbol->st_name,
                                          ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                                          (void *)(address - addend), slot};
            uintptr_t wanted = (uintptr_t)choose(&reference, context) + addend;
            if (wanted != address && set_writable(object, slot, sizeof wanted, true)) {
                memcpy(slot, &wanted, sizeof wanted);
                set_writable(object, slot, sizeof wanted, false);
            }
        }
    }
}

/* Only the hash table knows: the last symbol ends the chain of the last bucket in use. */
static size_t count_symbols(const struct object *object)
{
    const uint32_t *old = find_table(object, DT_HASH), *header = find_table(object, DT_GNU_HASH);
    if (!header)
        return old ? old[1] : 0;
    uint32_t bucket_count = header[0], first_hashed = header[1], filter_words = header[2], last = 0;
    const uint32_t *buckets = header + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *header);
    for (uint32_t index = 0; index < bucket_count; index++)
        last = buckets[index] > last ? buckets[index] : last;
    if (!last)
        return first_hashed;
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return last + 1;
}

bool linkage_hide(const struct object *object, bool (*goes)(const char *name))
{
    ElfW(Sym) *symbols = find_table(object, DT_SYMTAB);
    const char *names = find_table(object, DT_STRTAB);
    size_t count = symbols && names ? count_symbols(object) : 0;
    bool hid = false;
    for (size_t index = 0; index < count; index++) {
        ElfW(Sym) *symbol = &symbols[index];
        if (symbol->st_shndx == SHN_UNDEF || !symbol->st_value || !goes(names + symbol->st_name))
            continue;
        if (!hid && !set_writable(object, symbols, count * sizeof *symbols, true))
            return false;
        /* The loader takes a symbol with no value for no definition. */
        symbol->st_value = 0;
        hid = true;
    }
    if (hid)
        set_writable(object, symbols, count * sizeof *symbols, false);
    return hid;
}
