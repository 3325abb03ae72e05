#include "os/aide.h"

static void *serve(void *argument)
{
    struct aide *aide = argument;
    parallel_assist(aide->team, &aide->is_dismissed);
    pthread_mutex_lock(&aide->mutex);
    while (!aide->is_dismissed) {
        if (aide->state != AIDE_ASKED) {
            pthread_cond_wait(&aide->changed, &aide->mutex);
            continue;
        }
        aide->state = AIDE_WORKING;
        pthread_mutex_unlock(&aide->mutex);
        bool ok = aide->task(aide->context);
        pthread_mutex_lock(&aide->mutex);
        if (!ok)
            aide->error = *error_current();
        aide->state = ok ? AIDE_IDLE : AIDE_FAILED;
        pthread_cond_signal(&aide->changed);
    }
    pthread_mutex_unlock(&aide->mutex);
    return NULL;
}

/* Waits out a task that has begun, then sets the state. Returns the one that it replaced. */
static enum aide_state change_state(struct aide *aide, enum aide_state state)
{
    pthread_mutex_lock(&aide->mutex);
    while (aide->state == AIDE_WORKING) {
        parallel_set_waiting(true);
        pthread_cond_wait(&aide->changed, &aide->mutex);
        parallel_set_waiting(false);
    }
    enum aide_state before = aide->state;
    aide->state = state;
    pthread_mutex_unlock(&aide->mutex);
    return before;
}

void aide_start(struct aide *aide, aide_task *task, void *context)
{
    if (!aide->task) {
        pthread_mutex_init(&aide->mutex, NULL);
        pthread_cond_init(&aide->changed, NULL);
        aide->team = parallel_team();
        /* Without a thread every task falls to the owner, which is only slower. */
        aide->has_thread = pthread_create(&aide->thread, NULL, serve, aide) == 0;
    }
    aide->task = task;
    aide->context = context;
    change_state(aide, AIDE_ASKED);
    pthread_cond_signal(&aide->changed);
}

bool aide_wait(struct aide *aide)
{
    enum aide_state state = aide->task ? change_state(aide, AIDE_IDLE) : AIDE_IDLE;
    if (state == AIDE_FAILED)
        *error_current() = aide->error;
    return state == AIDE_ASKED ? aide->task(aide->context) : state == AIDE_IDLE;
}

void aide_close(struct aide *aide)
{
    if (!aide->task)
        return;
    aide->is_dismissed = true;
    change_state(aide, AIDE_IDLE);
    pthread_cond_signal(&aide->changed);
    if (aide->has_thread)
        pthread_join(aide->thread, NULL);
    pthread_cond_destroy(&aide->changed);
    pthread_mutex_destroy(&aide->mutex);
}
