// What the models of instructions see of the scheduler in workgroup.c.
#ifndef GFXTUNE_SIMULATOR_MACHINE_H
#define GFXTUNE_SIMULATOR_MACHINE_H

#include "background.h"

enum { LARGEST_CLUSTER = 8, NAN_BYTE = 0xff };

typedef enum { COPIES, PRODUCTS, STORES, QUEUE_KINDS } QueueKind;

// The running thread's own.
Queue *thread_queue(QueueKind kind);
// For tasks that no thread awaits. One is done whenever no thread can go on.
Queue *cluster_queue(void);

// Lets other threads run for as long as the byte has this value.
void wait_while(const unsigned char *byte, unsigned char value);

// A place in the shared memory of a workgroup of the cluster, which must not have ended.
char *shared_bytes_of(unsigned rank, unsigned offset, unsigned bytes);

#endif
