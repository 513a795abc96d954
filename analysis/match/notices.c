#include "analysis/match/notices.h"

#include "analysis/match/meetings.h"
#include "analysis/match/messages.h"
#include "analysis/match/past.h"

#define FOR_EACH_CARRIER(each, matcher)                                                            \
    for (const struct carrier *const *(each) = (matcher)->observer.carriers;                       \
         (each) < (matcher)->observer.carriers + 2 && *(each); (each)++)

/* All of a point but its slot and its holders, which come first. */
static size_t travelling_bytes(const struct matcher *matcher)
{
    return sizeof(struct point) - offsetof(struct point, moment) +
           matcher->observer.kept_count * sizeof(double);
}

void notice_put_point(struct matcher *matcher, struct parcel *parcel, const struct point *point)
{
    PARCEL_PUT(parcel, point->gross_ns);
    parcel_put(parcel, &point->moment, travelling_bytes(matcher));
    uint32_t worker = (uint32_t)(parcel - matcher->recording->workers->outgoing);
    FOR_EACH_CARRIER(carrier, matcher)
    (*carrier)->pack((*carrier)->context, point, worker, parcel);
}

struct point *notice_take_point(struct matcher *matcher, struct delivery *delivery)
{
    struct point *point = point_create(matcher);
    if (!point)
        return NULL;
    DELIVERY_TAKE(delivery, point->gross_ns);
    delivery_take(delivery, &point->moment, travelling_bytes(matcher));
    uint32_t worker = (uint32_t)(delivery - matcher->recording->workers->incoming);
    FOR_EACH_CARRIER(carrier, matcher)
    (*carrier)->unpack((*carrier)->context, point, worker, delivery);
    return point;
}

void notices_post_letters(struct matcher *matcher)
{
    FOR_EACH_CARRIER(carrier, matcher)
    for (uint32_t worker = 0; (*carrier)->letters && worker < matcher->worker_count; worker++) {
        struct parcel *letters = (*carrier)->letters((*carrier)->context, worker);
        matcher->out_of_memory |= letters->out_of_memory;
        if (!letters->size_bytes)
            continue;
        struct parcel *parcel = notice_begin(matcher, worker, NOTICE_LETTERS);
        size_t index = (size_t)(carrier - matcher->observer.carriers);
        PARCEL_PUT(parcel, index);
        PARCEL_PUT(parcel, letters->size_bytes);
        parcel_put(parcel, letters->bytes, letters->size_bytes);
        letters->size_bytes = 0;
    }
}

static void take_letters(const struct matcher *matcher, struct delivery *delivery)
{
    size_t index, size_bytes;
    DELIVERY_TAKE(delivery, index);
    DELIVERY_TAKE(delivery, size_bytes);
    const struct carrier *carrier = matcher->observer.carriers[index];
    carrier->read(carrier->context, &(struct delivery){delivery->at, delivery->at + size_bytes});
    delivery->at += size_bytes;
}

static void take_notice(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    uint8_t kind;
    DELIVERY_TAKE(delivery, kind);
    switch ((enum notice_kind)kind) {
    case NOTICE_SEND:
        messages_take_send(matcher, worker, delivery);
        break;
    case NOTICE_NO_QUESTION:
        messages_take_no_question(matcher, worker, delivery);
        break;
    case NOTICE_QUESTION:
        questions_take(matcher, worker, delivery);
        break;
    case NOTICE_ANSWER:
        questions_take_answer(matcher, delivery);
        break;
    case NOTICE_ARRIVAL:
        meetings_take_arrival(matcher, worker, delivery);
        break;
    case NOTICE_WAIT:
        meetings_take_wait(matcher, worker, delivery);
        break;
    case NOTICE_LETTERS:
        take_letters(matcher, delivery);
        break;
    }
}

void notices_take(struct matcher *matcher)
{
    struct workers *workers = matcher->recording->workers;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        while (delivery_has_more(&workers->incoming[worker]) && !matcher_has_failed(matcher))
            take_notice(matcher, worker, &workers->incoming[worker]);
}
