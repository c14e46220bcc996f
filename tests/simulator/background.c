#include "background.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct Task {
    Task *earlier, *later;
    Action *action;
    unsigned group;
    max_align_t data[];
};

void queue_add(Queue *queue, Action *action, const void *data, size_t bytes) {
    Task *task = allocate(1, sizeof *task + bytes);
    *task = (Task){queue->newest, NULL, action, queue->closed_groups};
    memcpy(task->data, data, bytes);
    *(queue->newest ? &queue->newest->later : &queue->oldest) = task;
    queue->newest = task;
}

bool queue_finish_one(Queue *queue, bool newest) {
    Task *task = newest ? queue->newest : queue->oldest;
    if (!task)
        return false;
    *(task == queue->oldest ? &queue->oldest : &task->earlier->later) = task->later;
    *(task == queue->newest ? &queue->newest : &task->later->earlier) = task->earlier;
    task->action(task->data);
    free(task);
    return true;
}

void queue_finish_groups(Queue *queue, unsigned end) {
    while (queue->oldest && queue->oldest->group < end)
        queue_finish_one(queue, false);
}

void queue_await(Queue *queue, unsigned pending) {
    if (queue->closed_groups > pending)
        queue_finish_groups(queue, queue->closed_groups - pending);
}

void queue_discard(Queue *queue) {
    for (Task *task = queue->oldest, *later = NULL; task; task = later) {
        later = task->later;
        free(task);
    }
    *queue = (Queue){0};
}
