#include "background.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct Task {
    Task *earlier, *later;
    Action *action;
    unsigned group;
    bool is_small;
    max_align_t data[];
};

// A kernel starts a small task for each lane's copy, and AddressSanitizer's allocator is slow.
enum { SMALL_BYTES = 32 };
static Task *spare_tasks;

static Task *new_task(bool is_small, size_t bytes) {
    Task *task = spare_tasks;
    if (!is_small || !task)
        return allocate(1, sizeof *task + (is_small ? SMALL_BYTES : bytes));
    spare_tasks = task->later;
    return task;
}

static void retire(Task *task) {
    if (task->is_small) {
        task->later = spare_tasks;
        spare_tasks = task;
    } else {
        free(task);
    }
}

void queue_add(Queue *queue, Action *action, const void *data, size_t bytes) {
    bool is_small = bytes <= SMALL_BYTES;
    Task *task = new_task(is_small, bytes);
    *task = (Task){queue->newest, NULL, action, queue->closed_groups, is_small};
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
    retire(task);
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
        retire(task);
    }
    *queue = (Queue){0};
}
