#include "core/forecast.h"

#include "core/queue.h"

/* A listing in good time saves one round trip, which is too little of a longer turn. */
static duration slowest_pace(const struct session *session)
{
    return 4 * session->wire.round_trip;
}

static void on_time_to_look(struct timer *timer)
{
    queue_wake(CONTAINER_OF(timer, struct queue, forecast.next_look));
}

/* Aims at the last turn, and early, since a listing that is too early can be followed by another.
 * If that turn is shared it aims at its end, which comes soon after our own readers'. */
static instant best_time(const struct queue *queue, size_t turns, duration pace)
{
    const struct session *session = queue->session;
    duration round_trip = session->wire.round_trip;
    if (turns > 1)
        return queue->forecast.viewed + (int64_t)(turns - 1) * pace * 3 / 4 - round_trip;
    if (queue->lanes[LANE_ADMITTED])
        return NEVER;
    return later(queue->forecast.viewed + pace / 2 - round_trip,
                 queue->forecast.released + round_trip / 4);
}

/* A queue that has stopped moving is left alone. */
static instant time_to_look(struct queue *queue, size_t turns)
{
    const struct forecast *forecast = &queue->forecast;
    duration pace = queue_habit(queue)->pace;
    duration slowest = slowest_pace(queue->session);
    instant due = best_time(queue, turns, pace);
    bool overdue = due > forecast->began + (int64_t)(forecast->turns + 1) * slowest;
    return pace == 0 || pace > slowest || overdue ? NEVER : due;
}

bool forecast_wants_listing(struct queue *queue, const struct rival *nearest, size_t count)
{
    struct session *session = queue->session;
    struct forecast *forecast = &queue->forecast;
    if (queue_length(queue) > SHORT_QUEUE)
        return false;

    size_t turns = view_count_turns(&queue->view, nearest->name.sequence) +
                   (queue->writers[LANE_ADMITTED] > 0);
    if (forecast->turns == 0) {
        forecast->turns = turns;
        forecast->began = forecast->viewed = session->now;
    }
    if (queue->listed == session->step)
        forecast->viewed = session->now;
    if (queue->handover == session->step)
        forecast->released = session->now;

    instant due = count > 1 ? time_to_look(queue, turns) : NEVER;
    forecast->next_look.fire = on_time_to_look;
    timer_set(&session->agenda, &forecast->next_look, due > session->now ? due : NEVER);
    return due <= session->now;
}

/* One long wait does not outweigh the short ones for long. */
static void note_pace(struct queue *queue)
{
    const struct forecast *forecast = &queue->forecast;
    struct habit *habit = queue_habit(queue);
    duration pace = earlier((queue->session->now - forecast->began) / (int64_t)forecast->turns,
                            2 * slowest_pace(queue->session));
    habit->pace = habit->pace > 0 ? (3 * habit->pace + pace) / 4 : pace;
}

void forecast_end(struct queue *queue, bool admitted)
{
    struct forecast *forecast = &queue->forecast;
    if (admitted && forecast->turns > 0)
        note_pace(queue);
    forecast->turns = 0;
    timer_set(&queue->session->agenda, &forecast->next_look, NEVER);
}
