/* The driver's side of sample_regions.c, which users compile with no header. */
#ifndef MPITARE_BENCH_SAMPLE_REGIONS_H
#define MPITARE_BENCH_SAMPLE_REGIONS_H

enum sample_kind {
    SAMPLE_TREE,
    SAMPLE_FILTERED_TREE,
    SAMPLE_LONE,
    SAMPLE_KIND_COUNT,
};

enum {
    SAMPLE_TREE_VISITS = 8,
};

/* What `sample_regions` call, so that both arms run the same machine code. */
extern struct sample_hooks {
    void (*enter)(void *function, void *site);
    void (*exit)(void *function, void *site);
} sample_hooks;

extern void (*const sample_regions[SAMPLE_KIND_COUNT])(void);

/* The same as a tool compiled them; NULL unless the user linked those in. */
extern void (*const mpitare_instrumented_regions[SAMPLE_KIND_COUNT])(void) __attribute__((weak));

#endif
