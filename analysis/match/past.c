#include "analysis/match/past.h"

#include "analysis/match/requests.h"

#include <stdlib.h>

enum {
    PAGE_MEMORIES = 255,
};

/* The memories of all ranks are written in one run, and forgotten by the page. */
struct past_page {
    struct memory memories[PAGE_MEMORIES];
    struct past_page *next;
    uint64_t latest;
};

bool past_grow(struct matcher *matcher)
{
    struct past *past = &matcher->past;
    struct past_page *page = past->spare;
    if (page)
        past->spare = page->next;
    else if (!(page =
                   matcher_check(matcher, aligned_alloc(CACHE_LINE_BYTES,
                                                        sizeof(struct memory[PAGE_MEMORIES + 1])))))
        return false;
    if (past->pages)
        past->pages->latest = past->latest;
    page->next = past->pages;
    past->pages = page;
    past->next = page->memories;
    past->end = page->memories + PAGE_MEMORIES;
    past->latest = 0;
    past->count += PAGE_MEMORIES;
    return true;
}

void past_forget(struct matcher *matcher)
{
    struct past *past = &matcher->past;
    for (struct past_page **link = past->pages ? &past->pages->next : &past->pages, *page;
         (page = *link);) {
        if (page->latest >= matcher->horizon) {
            link = &page->next;
            continue;
        }
        for (size_t index = 0; index < PAGE_MEMORIES; index++)
            if (!page->memories[index].posted)
                __builtin_prefetch(page->memories[index].entered);
        for (size_t index = 0; index < PAGE_MEMORIES; index++)
            if (!page->memories[index].posted)
                point_release(matcher, page->memories[index].entered);
        *link = page->next;
        page->next = past->spare;
        past->spare = page;
        past->count -= PAGE_MEMORIES;
    }
}

static void free_pages(struct past_page *page)
{
    for (struct past_page *next; page; page = next) {
        next = page->next;
        free(page);
    }
}

void past_clear(struct past *past)
{
    free_pages(past->pages);
    free_pages(past->spare);
}

/* How many sends stand before one that is in its channel. */
static uint64_t count_queued_before(const struct matcher *matcher, const struct message *message)
{
    const struct message *head = queue_head(map_find(&matcher->channels, message->channel));
    return message->place - head->place;
}

struct sighting past_recall(const struct matcher *matcher, uint32_t rank, uint64_t moment,
                            const struct message *message)
{
    if (message && message_is_collected(message, moment))
        return (struct sighting){.entered = message->collected,
                                 .expected = true,
                                 .posted_to_wait = message->collected == message->posted};
    const struct rank_state *state = &matcher->ranks[rank];
    struct sighting sighting = {.entered = state->entered,
                                .outside_since_ns = state->outside_since_ns,
                                .expected = message && message->posted && message->joined < moment};
    bool was_queued = message && !sighting.expected, has_unplaced = state->unplaced_receives;
    bool is_behind = was_queued && message->queued; /* the receives that are met from here on */
    uint64_t before = is_behind ? count_queued_before(matcher, message) : 0;
    const struct memory *memory = state->memory;
    for (uint64_t until = state->memory_until; until > moment;
         until = memory->older_until, memory = memory->older) {
        if (!memory->posted) {
            sighting.entered = memory->entered;
            sighting.outside_since_ns = memory->outside_since_ns;
            has_unplaced = memory->has_unplaced;
        } else if (was_queued && postings_fit(memory->pattern, message->channel)) {
            sighting.expected |= memory->posted < moment;
            before += is_behind && memory->joined;
            is_behind |= memory->joined == message;
        }
    }
    sighting.backlog = before >= matcher->rules.backlog_messages;
    sighting.expected =
        sighting.expected ||
        (was_queued && (has_unplaced || postings_had(matcher, message->channel, moment)));
    return sighting;
}
