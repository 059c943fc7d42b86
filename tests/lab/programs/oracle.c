/* oracle cpu|task FILE: asks the kernel whether raw events can be opened as one group. Each line of
 * the file is a list of hexadecimal codes, and is answered with a line of JSON.
 *
 * It shares no code with countertop. It also builds on the kernel's nolibc, so it uses little. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef NOLIBC
#include <fcntl.h>
#include <sys/syscall.h>
#endif

enum { MOST_CODES = 16, LINE_SIZE = 512, NO_LEADER = -1 };

struct question {
    bool per_task;
    uint64_t codes[MOST_CODES];
    unsigned count;
};

static int open_event(const struct question *question, unsigned index, int leader)
{
    struct perf_event_attr event = {.type = PERF_TYPE_RAW,
                                    .size = sizeof event,
                                    .config = question->codes[index],
                                    .read_format = PERF_FORMAT_GROUP,
                                    .disabled = leader == NO_LEADER,
                                    .inherit = question->per_task};
    int pid = question->per_task ? 0 : -1;
    int cpu = question->per_task ? -1 : 0;
    int fd = (int)syscall(__NR_perf_event_open, &event, pid, cpu, leader, 0);
    /* Any other error is no verdict on the selection. */
    if (fd < 0 && errno != EINVAL) {
        perror("oracle: perf_event_open");
        exit(1);
    }
    return fd;
}

/* Whether the events in `left`, a bit for each, can join the group. */
static bool can_join(const struct question *question, unsigned left, int leader, bool any_order)
{
    for (unsigned i = 0; i < question->count; i++) {
        if (!(left & 1U << i))
            continue;
        int fd = open_event(question, i, leader);
        bool joined = fd >= 0 && can_join(question, left & ~(1U << i),
                                          leader == NO_LEADER ? fd : leader, any_order);
        if (fd >= 0)
            close(fd);
        if (joined || !any_order)
            return joined;
    }
    return !left;
}

static void answer(char *line, bool per_task)
{
    struct question question = {.per_task = per_task};
    while (question.count < MOST_CODES && *line && *line != '\n')
        question.codes[question.count++] = strtoull(line, &line, 16);
    unsigned all = (1U << question.count) - 1;
    bool in_order = can_join(&question, all, NO_LEADER, false);
    bool in_any_order = in_order || can_join(&question, all, NO_LEADER, true);
    printf("{\"events\":%u,\"in_order\":%s,\"in_any_order\":%s}\n", question.count,
           in_order ? "true" : "false", in_any_order ? "true" : "false");
}

int main(int count, char **words)
{
    int fd = count == 3 ? open(words[2], O_RDONLY) : -1;
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file) {
        fputs("usage: oracle cpu|task FILE\n", stderr);
        return 2;
    }
    for (char line[LINE_SIZE]; fgets(line, sizeof line, file);)
        answer(line, strcmp(words[1], "task") == 0);
    fclose(file);
    return 0;
}
