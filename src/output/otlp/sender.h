/* Delivers requests from a thread of its own, so that no collector can hold up the program. What
 * does not fit a bounded queue, or cannot be delivered, is dropped and counted. */
#ifndef OUTPUT_OTLP_SENDER_H
#define OUTPUT_OTLP_SENDER_H

#include "output/otlp/collector.h"

struct sender;

/* Takes over the collector. The thread starts with the first request, so we may still fork. */
struct sender *sender_new(struct collector *collector, const struct otlp_settings *settings);

/* Takes over the request, and leaves the buffer empty. Never blocks. */
void sender_queue(struct sender *sender, struct buffer *request, size_t spans);
bool sender_is_busy(struct sender *sender);

/* Once, after the first spans have been dropped: why. Otherwise NULL. */
struct error *sender_first_loss(struct sender *sender) MUST_CHECK;

/* Gives what is queued a few seconds, and frees the sender. Says what was dropped, if any was. */
struct error *sender_finish(struct sender *sender) MUST_CHECK;

#endif
