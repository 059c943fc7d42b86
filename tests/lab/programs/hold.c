/* hold CPU COMMAND...: takes every counter of one CPU with pinned events, which the kernel never
 * multiplexes, and runs the command meanwhile. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_COUNTERS = 64 };

int main(int count, char **words)
{
    if (count < 3) {
        fputs("usage: hold CPU COMMAND...\n", stderr);
        return 2;
    }
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof cycles,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .pinned = 1};
    int cpu = (int)strtol(words[1], NULL, 10);
    for (int held = 0; held < MOST_COUNTERS; held++) {
        uint64_t value;
        int fd = (int)syscall(SYS_perf_event_open, &cycles, -1, cpu, -1, 0);
        if (fd < 0)
            break;
        /* A pinned event that found no counter reads as an empty file. */
        if (read(fd, &value, sizeof value) == 0) {
            fprintf(stderr, "hold: %d counters of CPU %d\n", held, cpu);
            execvp(words[2], words + 2);
            break;
        }
    }
    perror("hold");
    return EXIT_FAILURE;
}
