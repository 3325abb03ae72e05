/* Preloaded, it tells a program that it may use 32 processors. */
#include <sched.h>

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    (void)pid;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (size_t i = 0; i < 32; i++)
        CPU_SET_S(i, cpusetsize, cpuset);
    return 0;
}
