/* A plain queue starts empty, always accepts a message, and offers its oldest one. It lets time pass exactly
 * when it is empty. The message that finds no place leads to a fault. A loose one may also offer any
 * message that has none of its own sender's ahead of it. */
#ifndef REFINE_CROWD_PLAIN_QUEUE_H
#define REFINE_CROWD_PLAIN_QUEUE_H
#include "refine/compose/element.h"

struct plain_queue {
    uint32_t places;
    bool is_loose;
    size_t count;
    /* A message enters by one event and leaves by another. */
    struct queue_link {
        event_id sent, taken;
    } links[];
};

/* Reads the links of an element that is known to be a plain queue, by sending it each message. NULL if it
 * does not behave like one even so far. Free with g_free. */
struct plain_queue *plain_queue_read(struct element *element, uint32_t places, bool is_loose);
#endif
