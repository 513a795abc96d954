/* The operations that can be measured, known to the command and the driver alike. */
#ifndef MPITARE_CORE_FILES_CATALOGUE_H
#define MPITARE_CORE_FILES_CATALOGUE_H

enum catalogue_who {
    WHO_FIRST,     /* rank 0 alone */
    WHO_EACH,      /* every rank for itself; rank 0's time counts */
    WHO_PAIR,      /* rank 0 and one partner for each placement */
    WHO_ALL,       /* all ranks; the slowest one's time counts */
    WHO_ALL_PAIRS, /* the same, and it takes two */
};

enum catalogue_traits {
    SIZED = 1 << 0,
    COSTED = 1 << 1,     /* its calls are also timed one by one, for the table */
    TOGETHER = 1 << 2,   /* each repetition starts on all ranks at once */
    OVERLAPS = 1 << 3,   /* also measured with computation before its wait */
    THREADED = 1 << 4,   /* needs MPI_THREAD_MULTIPLE, and so launches of its own */
    SPLIT = 1 << 5,      /* not on MPI_COMM_WORLD */
    MANY = 1 << 6,       /* with many requests open */
    PERSISTENT = 1 << 7, /* its waits are for persistent requests */
    FLOORED = 1 << 8,    /* one send with no partner, which is timed under the floor too */
};

struct catalogue_entry {
    const char *name;
    const char *family;
    enum catalogue_who who;
    unsigned traits;
    const char *summary;
};

enum catalogue_id {
#define OPERATION(name, ...) CATALOGUE_##name,
#include "core/files/catalogue.def"
#undef OPERATION
    CATALOGUE_COUNT
};

extern const struct catalogue_entry catalogue[CATALOGUE_COUNT];

/* NULL if there is none. */
const struct catalogue_entry *catalogue_find(const char *name);

#endif
