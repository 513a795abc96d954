#include "analysis/match/notices.h"

#include "analysis/match/meetings.h"
#include "analysis/match/messages.h"
#include "analysis/match/past.h"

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
    if (matcher->observer.pack)
        matcher->observer.pack(matcher->observer.context, point, parcel);
}

struct point *notice_take_point(struct matcher *matcher, struct delivery *delivery)
{
    struct point *point = point_create(matcher);
    if (!point)
        return NULL;
    DELIVERY_TAKE(delivery, point->gross_ns);
    delivery_take(delivery, &point->moment, travelling_bytes(matcher));
    if (matcher->observer.unpack)
        matcher->observer.unpack(matcher->observer.context, point, delivery);
    return point;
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
    }
}

void notices_take(struct matcher *matcher)
{
    struct workers *workers = matcher->recording->workers;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        while (delivery_has_more(&workers->incoming[worker]) && !matcher_has_failed(matcher))
            take_notice(matcher, worker, &workers->incoming[worker]);
}
