/* What the floors share: jobs on one thread a core, and then a sync. */
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct jobs {
    void (*job)(int number);
    int count;
    atomic_int next;
};

static void require(int ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "floor: %s\n", what);
        exit(1);
    }
}

static void *work(void *argument)
{
    struct jobs *jobs = argument;
    for (int number; (number = jobs->next++) < jobs->count;)
        jobs->job(number);
    return NULL;
}

static void work_and_sync(void (*job)(int number), int count)
{
    struct jobs jobs = {job, count, 0};
    pthread_t threads[64];
    long started = 0;
    cpu_set_t cores;
    require(sched_getaffinity(0, sizeof(cores), &cores) == 0, "no cores");
    while (started < CPU_COUNT(&cores) && started < 64)
        require(pthread_create(&threads[started++], NULL, work, &jobs) == 0, "no thread");
    while (started > 0)
        pthread_join(threads[--started], NULL);
    require(syncfs(open(".", O_RDONLY)) == 0, "no sync");
}
