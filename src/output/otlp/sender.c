#include "output/otlp/sender.h"

#include "base/worker.h"

#include <inttypes.h>

enum { MAX_QUEUED_BYTES = 16 << 20 };

#define FIRST_BACKOFF (200 * MILLISECOND)
#define LONGEST_BACKOFF (30 * SECOND)
#define RETRY_TIME (300 * SECOND)

/* Whoever started trace is waiting for it to end. A collector that is not there gets least. */
#define FINAL_TIME (5 * SECOND)
#define FINAL_TIME_IF_UNREACHABLE SECOND

#define NEVER INT64_MAX

struct request {
    struct buffer body;
    size_t spans;
};

struct sender {
    struct collector *collector;
    nanoseconds final_time;
    pthread_t thread;
    bool has_thread, has_told;
    _Atomic nanoseconds deadline; /* NEVER until the trace has ended */

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t changed;
    VECTOR(struct request) queue; /* the first is being delivered */
    size_t queued_bytes;
    nanoseconds finished_at;
    uint64_t spans, dropped;
    struct delivery last_failure;
};

struct sender *sender_new(struct collector *collector, const struct otlp_settings *settings)
{
    struct sender *sender = NEW(struct sender);

    *sender = (struct sender){.collector = collector,
                              .final_time = MIN(settings->timeout, FINAL_TIME),
                              .deadline = NEVER,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    return sender;
}

/* Between half of it and all, so that many machines do not come back together. */
static nanoseconds with_jitter(nanoseconds delay)
{
    return delay / 2 + clock_now() % (delay / 2);
}

static nanoseconds last_chance(const struct sender *sender, const struct delivery *delivery)
{
    if (sender->deadline != NEVER && delivery->outcome == DELIVERY_UNREACHABLE)
        return MIN(sender->finished_at + FINAL_TIME_IF_UNREACHABLE, sender->deadline);
    return sender->deadline;
}

/* Returns whether to try again. When the trace ends, a delay of our own choice is cut short. */
static bool await_retry(struct sender *sender, const struct delivery *delivery, nanoseconds due)
{
    struct timespec until = timespec_of(due);
    bool was_tracing = sender->deadline == NEVER;

    while (clock_now() < due) {
        if (was_tracing && sender->deadline != NEVER && delivery->retry_after == 0)
            return true;
        if (due >= last_chance(sender, delivery))
            return false;
        pthread_cond_clockwait(&sender->changed, &sender->lock, CLOCK_MONOTONIC, &until);
    }
    return true;
}

/* The lock is held, but for the time of each post. Returns how many spans were lost. */
static size_t deliver(struct sender *sender, struct request request)
{
    nanoseconds give_up = clock_now() + RETRY_TIME;

    for (nanoseconds backoff = FIRST_BACKOFF;; backoff = MIN(2 * backoff, LONGEST_BACKOFF)) {
        pthread_mutex_unlock(&sender->lock);
        struct delivery delivery =
            collector_post(sender->collector, &request.body, &sender->deadline);
        pthread_mutex_lock(&sender->lock);

        if (delivery.outcome == DELIVERY_ACCEPTED && delivery.rejected_spans == 0)
            return 0;
        sender->last_failure = delivery;
        if (delivery.outcome == DELIVERY_ACCEPTED)
            return MIN(delivery.rejected_spans, request.spans);
        if (delivery.outcome == DELIVERY_REFUSED)
            return request.spans;

        nanoseconds due = clock_now() + (delivery.retry_after ?: with_jitter(backoff));
        if (due < give_up && await_retry(sender, &delivery, due))
            continue;
        if (sender->deadline != NEVER)
            sender->deadline = 0; /* the rest would fare no better */
        return request.spans;
    }
}

static void *run(void *argument)
{
    struct sender *sender = argument;

    pthread_mutex_lock(&sender->lock);
    while (sender->queue.count > 0 || sender->deadline == NEVER) {
        if (sender->queue.count == 0) {
            pthread_cond_wait(&sender->changed, &sender->lock);
            continue;
        }

        struct request request = sender->queue.items[0];
        size_t lost = clock_now() < sender->deadline ? deliver(sender, request) : request.spans;
        sender->dropped += lost;
        sender->queued_bytes -= request.body.length;
        buffer_free(&request.body);
        vector_remove(&sender->queue, 0);
    }
    pthread_mutex_unlock(&sender->lock);
    return NULL;
}

void sender_queue(struct sender *sender, struct buffer *request, size_t spans)
{
    pthread_mutex_lock(&sender->lock);
    sender->spans += spans;
    sender->has_thread = sender->has_thread || worker_start(&sender->thread, run, sender) == 0;
    if (sender->has_thread && sender->queued_bytes < MAX_QUEUED_BYTES) {
        vector_push(&sender->queue, (struct request){*request, spans});
        sender->queued_bytes += request->length;
        pthread_cond_signal(&sender->changed);
    } else {
        sender->dropped += spans;
        buffer_free(request);
    }
    pthread_mutex_unlock(&sender->lock);
    *request = (struct buffer){0};
}

bool sender_is_busy(struct sender *sender)
{
    pthread_mutex_lock(&sender->lock);
    bool is_busy = sender->queue.count > 0;
    pthread_mutex_unlock(&sender->lock);
    return is_busy;
}

static const char *cause_of_loss(const struct sender *sender)
{
    return *sender->last_failure.cause ? sender->last_failure.cause : "it does not keep up";
}

struct error *sender_first_loss(struct sender *sender)
{
    struct error *error = NULL;

    pthread_mutex_lock(&sender->lock);
    if (sender->dropped > 0 && !sender->has_told) {
        sender->has_told = true;
        error = error_new("spans for %s are being dropped: %s", collector_name(sender->collector),
                          cause_of_loss(sender));
    }
    pthread_mutex_unlock(&sender->lock);
    return error;
}

struct error *sender_finish(struct sender *sender)
{
    struct error *error = NULL;

    pthread_mutex_lock(&sender->lock);
    sender->finished_at = clock_now();
    sender->deadline = sender->finished_at + sender->final_time;
    pthread_cond_signal(&sender->changed);
    pthread_mutex_unlock(&sender->lock);
    if (sender->has_thread)
        pthread_join(sender->thread, NULL);
    if (sender->dropped > 0)
        error = error_new("dropped %" PRIu64 " of %" PRIu64 " spans for %s: %s", sender->dropped,
                          sender->spans, collector_name(sender->collector), cause_of_loss(sender));
    collector_close(sender->collector);
    vector_free(&sender->queue);
    free(sender);
    return error;
}
