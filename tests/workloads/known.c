/* Work of a known size: known pages|calls AMOUNT [threads|forks WORKERS] [hold|stay]
 *
 * `pages` touches fresh pages, which is one page fault each; `calls` calls getppid. Workers share
 * the amount. With `hold`, half of them start, "ready" is printed, and the work and the other half
 * wait for the end of standard input. `stay` also waits for a signal after the work. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, PAGES_AT_ONCE = 1024 };

struct worker {
    bool touches_pages, holds;
    unsigned long amount;
    pthread_t thread;
};

/* The sanitizer's own record of these pages would fault as well. */
__attribute__((no_sanitize("address"))) static void touch_pages(unsigned long count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = PAGES_AT_ONCE * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (unsigned long i = 0; i < count; i++) {
        if (i % PAGES_AT_ONCE == 0)
            madvise(memory, size, MADV_DONTNEED);
        ((volatile char *)memory)[i % PAGES_AT_ONCE * page] = 1;
    }
    munmap(memory, size);
}

static void wait_for_release(void)
{
    char byte;
    while (read(STDIN_FILENO, &byte, 1) > 0)
        continue;
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    if (worker->holds)
        wait_for_release();
    if (worker->touches_pages)
        touch_pages(worker->amount);
    for (unsigned long i = 0; !worker->touches_pages && i < worker->amount; i++)
        syscall(SYS_getppid);
    return NULL;
}

static void start(struct worker *worker, bool forks)
{
    pid_t child = forks ? fork() : 1;
    if (child < 0 || (!forks && pthread_create(&worker->thread, NULL, work, worker) != 0))
        abort();
    if (child == 0) {
        work(worker);
        _exit(EXIT_SUCCESS);
    }
}

static void hold(void)
{
    puts("ready");
    fflush(stdout);
    wait_for_release();
}

int main(int count, char **words)
{
    bool stays = strcmp(words[count - 1], "stay") == 0;
    bool holds = stays || strcmp(words[count - 1], "hold") == 0;
    count -= holds;
    unsigned long worker_count = count == 5 ? strtoul(words[4], NULL, 10) : 0;
    if (count != 3 && (worker_count < 1 || worker_count > MOST_WORKERS)) {
        fputs("usage: known pages|calls AMOUNT [threads|forks WORKERS] [hold|stay]\n", stderr);
        return 2;
    }
    bool forks = worker_count && strcmp(words[3], "forks") == 0;
    struct worker own = {.touches_pages = strcmp(words[1], "pages") == 0,
                         .amount = strtoul(words[2], NULL, 10)};
    unsigned long share = worker_count ? own.amount / worker_count : 0;
    own.amount -= share * worker_count;

    struct worker workers[MOST_WORKERS];
    if (holds && !worker_count)
        hold();
    for (unsigned long i = 0; i < worker_count; i++) {
        if (holds && i == worker_count / 2)
            hold();
        workers[i] =
            (struct worker){.touches_pages = own.touches_pages, .holds = holds, .amount = share};
        start(&workers[i], forks);
    }
    work(&own);
    for (unsigned long i = 0; i < worker_count; i++) {
        if (forks)
            wait(NULL);
        else
            pthread_join(workers[i].thread, NULL);
    }
    if (stays)
        pause();
    /* The sanitizer's search for leaks would call getppid too. */
    _exit(EXIT_SUCCESS);
}
