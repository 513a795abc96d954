/* Asks how a rank stood at some moment, of this worker or of the one that has it. */
#include "analysis/match/messages.h"
#include "analysis/match/notices.h"
#include "analysis/match/past.h"

struct question {
    uint64_t moment;
    struct message *message; /* held for another worker, or NULL */
    uint32_t asker;
    uint32_t need; /* its place among the asker's */
};

struct question_notice {
    uint64_t moment, send_number; /* 0 if it is about no message */
    uint32_t rank, asker, need;
};

struct answer_notice {
    uint32_t asker, need;
    struct sighting sighting; /* the point follows, if it has one */
};

/* A rank's questions are a heap, with the earliest first. */
static void put_off(struct matcher *matcher, struct rank_state *state, struct question question)
{
    if (!matcher_reserve(matcher, &state->questions, &state->question_capacity,
                         state->question_count, sizeof question))
        return;
    size_t at = state->question_count++;
    for (; at && state->questions[(at - 1) / 2].moment > question.moment; at = (at - 1) / 2)
        state->questions[at] = state->questions[(at - 1) / 2];
    state->questions[at] = question;
}

static struct question take_earliest(struct rank_state *state)
{
    struct question *heap = state->questions, earliest = *heap;
    size_t count = --state->question_count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].moment < heap[child].moment;
        if (heap[child].moment >= heap[count].moment)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return earliest;
}

static bool can_answer(const struct matcher *matcher, uint32_t rank, uint64_t moment,
                       const struct message *message)
{
    return (message && message_is_collected(message, moment)) || matcher->turns[rank] >= moment;
}

static void ask_another_worker(struct matcher *matcher, struct thread *thread, struct need *need,
                               uint32_t rank, struct message *message)
{
    need->sighting =
        matcher_check(matcher, pool_take(&matcher->sighting_pool, sizeof *need->sighting));
    if (!need->sighting)
        return;
    *need->sighting = (struct sighting){0};
    thread->state->open_questions++;
    struct question_notice notice = {thread->state->now, message ? message->send_number : 0, rank,
                                     thread->step.rank, (uint32_t)(need - thread->needs)};
    PARCEL_PUT(notice_begin(matcher, matcher->peers[rank].worker, NOTICE_QUESTION), notice);
    if (message)
        message->kept_abroad = false;
}

bool question_ask(struct matcher *matcher, struct thread *thread, struct need *need, uint32_t rank,
                  struct message *message)
{
    uint64_t now = thread->state->now;
    if (!matcher_owns(matcher, rank)) {
        if (!need->sighting)
            ask_another_worker(matcher, thread, need, rank, message);
        return need->sighting && need->sighting->answered;
    }
    if (can_answer(matcher, rank, now, message))
        return true;
    if (!need->asked && !matcher->in_order)
        put_off(matcher, &matcher->ranks[rank], (struct question){now, .asker = thread->step.rank});
    need->asked = true;
    return false;
}

static void answer(struct matcher *matcher, uint32_t rank, const struct question *question)
{
    if (matcher_owns(matcher, question->asker)) {
        matcher_wake(matcher, question->asker);
        return;
    }
    struct answer_notice notice = {question->asker, question->need,
                                   past_recall(matcher, rank, question->moment, question->message)};
    struct parcel *parcel =
        notice_begin(matcher, matcher->peers[question->asker].worker, NOTICE_ANSWER);
    PARCEL_PUT(parcel, notice);
    if (notice.sighting.entered)
        notice_put_point(matcher, parcel, notice.sighting.entered);
    message_release(matcher, question->message);
}

void questions_settle(struct matcher *matcher, uint32_t rank)
{
    struct rank_state *state = &matcher->ranks[rank];
    while (state->question_count && state->questions->moment <= matcher->turns[rank]) {
        struct question question = take_earliest(state);
        answer(matcher, rank, &question);
    }
}

void questions_take(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    struct question_notice notice;
    DELIVERY_TAKE(delivery, notice);
    struct question question = {
        notice.moment,
        notice.send_number ? message_claim(matcher, worker, notice.send_number) : NULL,
        notice.asker, notice.need};
    if (can_answer(matcher, notice.rank, notice.moment, question.message))
        answer(matcher, notice.rank, &question);
    else
        put_off(matcher, &matcher->ranks[notice.rank], question);
}

void questions_take_answer(struct matcher *matcher, struct delivery *delivery)
{
    struct answer_notice notice;
    DELIVERY_TAKE(delivery, notice);
    if (notice.sighting.entered)
        notice.sighting.entered = notice_take_point(matcher, delivery);
    notice.sighting.answered = true;
    struct rank_state *state = &matcher->ranks[notice.asker];
    *state->thread->needs[notice.need].sighting = notice.sighting;
    if (!--state->open_questions)
        matcher_wake(matcher, notice.asker);
}
