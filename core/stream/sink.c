#include "core/stream/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_for_writing(const char *path, bool replace)
{
    if (text_is(path, "-"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    bool keeps_nothing = stat(path, &status) == 0 && !S_ISREG(status.st_mode) && //
                         !S_ISBLK(status.st_mode);
    int how = keeps_nothing ? 0 : O_CREAT | (replace ? O_TRUNC : O_EXCL);
    return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | how, 0666);
}

struct sink *sink_open(const char *path, bool replace, struct error *error)
{
    int fd = open_for_writing(path, replace);
    if (fd < 0) {
        if (errno == EEXIST)
            error_set(error, ERROR_FAILED, "%s exists; --force replaces it", path);
        else
            error_set(error, ERROR_FAILED, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    struct sink *sink = memory_new(1, sizeof *sink);
    sink->name = text_clean(text_copy(text_is(path, "-") ? "the output" : path));
    sink->fd = fd;
    pthread_mutex_init(&sink->lock, NULL);
    return sink;
}

bool sink_close(struct sink *sink, struct error *error)
{
    if (close(sink->fd) != 0 && !sink->failure)
        sink->failure = errno;
    bool good =
        !sink->failure ||
        error_set(error, ERROR_FAILED, "cannot write %s: %s; it is good up to its last whole line",
                  sink->name, strerror(sink->failure));
    free(sink->name);
    free(sink);
    return good;
}

void sink_write(struct sink *sink, const char *bytes, size_t size)
{
    pthread_mutex_lock(&sink->lock);
    for (size_t done = 0; done < size && !sink->failure;) {
        ssize_t written = write(sink->fd, bytes + done, size - done);
        if (written < 0)
            sink->failure = errno;
        else
            done += (size_t)written;
    }
    pthread_mutex_unlock(&sink->lock);
}

void sink_write_json(struct sink *sink, json_t *object)
{
    char *text = memory_check(json_dumps(object, JSON_COMPACT));
    size_t length = strlen(text);
    text[length] = '\n';
    sink_write(sink, text, length + 1);
    free(text);
    json_decref(object);
}
