// The worker's answers to the requests that launch one instance.
#ifndef GFXTUNE_WORKER_LAUNCH_H
#define GFXTUNE_WORKER_LAUNCH_H

#include "worker/protocol.h"

// For REQUEST_CHECK and the samples. What the instance does wrong is in the reply's outcome; this
// fails only if the machine does.
bool launch_instance(Harness *harness, const Subject *subject, const Request *request,
                     Reply *reply);

#endif
