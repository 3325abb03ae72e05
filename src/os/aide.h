/* A second thread that does one task at a time for its owner, who carries on meanwhile. */
#pragma once

#include "os/thread.h"

#include <pthread.h>

typedef bool aide_task(void *context);

enum aide_state { AIDE_IDLE, AIDE_ASKED, AIDE_WORKING, AIDE_FAILED };

/* All zeros is an aide with nothing to do, whose thread starts with its first task. */
struct aide {
    enum aide_state state;
    aide_task *task;
    void *context;
    struct error error;
    struct team *team;
    atomic_bool is_dismissed;
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

/* Only after aide_wait() for the task before. */
void aide_start(struct aide *aide, aide_task *task, void *context);
/* The task's result and error. If it has not begun by now, the owner does it. True without one. */
bool aide_wait(struct aide *aide);
/* Cancels a task that has begun, and drops one that has not. Leaves the caller's error alone. */
void aide_close(struct aide *aide);
