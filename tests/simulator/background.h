// Work that a kernel starts and that finishes in the background. It is done as late as it can be.
#ifndef GFXTUNE_SIMULATOR_BACKGROUND_H
#define GFXTUNE_SIMULATOR_BACKGROUND_H

#include <stdbool.h>
#include <stddef.h>

typedef void Action(const void *data);
typedef struct Task Task;

// Tasks in order, in groups that are numbered from 0.
typedef struct {
    Task *oldest, *newest;
    unsigned closed_groups;
} Queue;

// Keeps a copy of `data`.
void queue_add(Queue *queue, Action *action, const void *data, size_t bytes);
// Does the tasks of the groups before `end`.
void queue_finish_groups(Queue *queue, unsigned end);
// Does those of all closed groups but the newest `pending`.
void queue_await(Queue *queue, unsigned pending);
// False when there is none.
bool queue_finish_one(Queue *queue, bool newest);
void queue_discard(Queue *queue);

#endif
