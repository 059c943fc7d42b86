/* libFuzzer's way in. FUZZ_TARGET names the target, and the current folder is its scratch folder.
 * The linker sends the product's calls that open a file through the fence below. */
#include <dirent.h>
#include <fcntl.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/fuzz/scratch.h"

typedef int entry_filter(const struct dirent *entry);
typedef int entry_order(const struct dirent **a, const struct dirent **b);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int real_open(const char *path, int flags, ...) __asm__("__real_open");
int fenced_open(const char *path, int flags, mode_t mode) __asm__("__wrap_open");
int real_scandir(const char *path, struct dirent ***entries, entry_filter *filter,
                 entry_order *order) __asm__("__real_scandir");
int fenced_scandir(const char *path, struct dirent ***entries, entry_filter *filter,
                   entry_order *order) __asm__("__wrap_scandir");
int find_no_gpus(void) __asm__("__wrap_drmGetDevices2");

static const struct target *target;
static char *folder;

static void require_inside(const char *path)
{
    char *real = realpath(path, NULL);
    REQUIRE(!real || (text_starts_with(real, folder) && strchr("/", real[strlen(folder)])), path);
    free(real);
}

/* libFuzzer opens its own files before the first input. */
int fenced_open(const char *path, int flags, mode_t mode)
{
    if (folder && !text_is(path, "/dev/null"))
        require_inside(path);
    return real_open(path, flags, mode);
}

int fenced_scandir(const char *path, struct dirent ***entries, entry_filter *filter,
                   entry_order *order)
{
    require_inside(path);
    return real_scandir(path, entries, filter, order);
}

int find_no_gpus(void)
{
    return 0;
}

static xmlParserInput *refuse_entity(const char *address, const char *id, xmlParserCtxt *parser)
{
    (void)id, (void)parser;
    scratch_fail("no external entity is asked for", address ? address : "", __FILE__, __LINE__);
}

static void start(void)
{
    for (target = targets; !text_is(target->name, getenv("FUZZ_TARGET")); target++)
        REQUIRE(target->name, "FUZZ_TARGET must name a target");
    folder = realpath(".", NULL);
    REQUIRE(folder && setenv("HOME", folder, 1) == 0, "no current folder");
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_DATA_HOME");
    xmlSetExternalEntityLoader(refuse_entity);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!target)
        start();
    char *copy = memcpy(memory_new(size + 1, 1), bytes, size);
    target->run((struct input){copy, size});
    free(copy);
    return 0;
}
