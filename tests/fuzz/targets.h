/* Each parser, with all that is worked out from what it read. fuzz.sh says how to fuzz. */
#ifndef MPITARE_TESTS_FUZZ_TARGETS_H
#define MPITARE_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An input that holds several files has this byte, a name and a line break before each. */
#define FUZZ_FILE_MARK '\f'

enum fuzz_syntax {
    FUZZ_BINARY,
    FUZZ_TEXT,
    FUZZ_JSON,
};

struct fuzz_target {
    const char *name;
    enum fuzz_syntax syntax;
    /* Whether the input was accepted. It writes `in` and `out` in the current folder. */
    bool (*run)(const uint8_t *bytes, size_t size);
};

/* NULL if there is none of that name. */
const struct fuzz_target *fuzz_find_target(const char *name);

/* Both make the folder `in` anew. A part with no mark before it is called `first_name`. */
void fuzz_unpack_files(const uint8_t *bytes, size_t size, const char *first_name);
void fuzz_unpack_recording(const uint8_t *bytes, size_t size);

/* Makes a tar archive in `in` of the files there, unless there is a file of that name already. */
void fuzz_pack_files(const char *name);

#endif
