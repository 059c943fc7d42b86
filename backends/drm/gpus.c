#include "backends/drm/gpus.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *find_driver(const char *folder)
{
    char text[PATH_MAX];
    char *link = text_format("%s/driver", folder);
    ssize_t length = readlink(link, text, sizeof text - 1);
    free(link);
    text[length < 0 ? 0 : length] = '\0';
    const char *slash = strrchr(text, '/');
    const char *name = slash ? slash + 1 : text;
    /* An msm node hangs on the display controller, or on the GPU if there is none. */
    bool is_msm = text_starts_with(name, "msm") || text_is(name, "mdp4") || text_is(name, "adreno");
    return text_clean(text_copy(is_msm ? "msm" : name));
}

static char *find_folder_ending(const char *parent, const char *end)
{
    struct file_names names;
    char *found = NULL;
    file_list(&names, "%s", parent);
    for (size_t i = 0; i < names.count && !found; i++)
        found = text_ends_with(names.items[i], end) ? text_format("%s/%s", parent, names.items[i])
                                                    : NULL;
    file_names_free(&names);
    return found;
}

static char *find_devfreq(const struct drm_gpu *gpu)
{
    /* For the same reason, an Adreno's clock is not below its node. */
    bool is_apart = text_is(gpu->driver, "msm");
    char *parent = is_apart ? text_format("%s/sys/class/devfreq", gpu->sysroot)
                            : text_format("%s/devfreq", gpu->folder);
    char *found = find_folder_ending(parent, is_apart ? ".gpu" : "");
    free(parent);
    return found;
}

struct drm_gpus drm_gpus_find(const char *sysroot)
{
    struct drm_gpus gpus = {0};
    struct file_names names;
    file_list(&names, "%s/sys/class/drm", sysroot);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts_with(names.items[i], "renderD"))
            continue;
        gpus.items = memory_resize(gpus.items, gpus.count + 1, sizeof *gpus.items);
        struct drm_gpu *gpu = &gpus.items[gpus.count];
        *gpu = (struct drm_gpu){
            .device = {.by_process = true, .index = gpus.count},
            .sysroot = sysroot,
            .render_node = text_copy(names.items[i]),
            .folder = text_format("%s/sys/class/drm/%s/device", sysroot, names.items[i])};
        file_list(&gpu->nodes, "%s/drm", gpu->folder);
        gpu->driver = find_driver(gpu->folder);
        gpu->devfreq = find_devfreq(gpu);
        gpus.count++;
    }
    file_names_free(&names);
    return gpus;
}

void drm_gpus_free(struct drm_gpus *gpus)
{
    for (size_t i = 0; i < gpus->count; i++) {
        struct drm_gpu *gpu = &gpus->items[i];
        file_names_free(&gpu->nodes);
        free(gpu->render_node);
        free(gpu->folder);
        free(gpu->driver);
        free(gpu->devfreq);
    }
    free(gpus->items);
}

bool drm_gpu_has_node(const struct drm_gpu *gpu, const char *path)
{
    static const char folder[] = "/dev/dri/";
    const char *name = strstr(path, folder);
    if (!name)
        return false;
    name += strlen(folder);
    bool found = text_is(name, gpu->render_node);
    for (size_t i = 0; i < gpu->nodes.count && !found; i++)
        found = text_is(name, gpu->nodes.items[i]);
    return found;
}

bool drm_gpu_times_engines(const struct drm_gpu *gpu, struct verdict *verdict)
{
    /* Panthor has a bit for cycles and one for time. */
    bool is_panthor = text_is(gpu->driver, "panthor");
    char text[32];
    uint64_t bits;
    if (!file_read_value(text, sizeof text, "%s/profiling", gpu->folder) ||
        !text_to_u64(text, &bits) || (bits & (is_panthor ? 2 : 1)))
        return true;
    verdict_refuse(verdict, "%s times its engines only while its profiling switch is on",
                   gpu->driver);
    return verdict_advise(verdict, "run `echo %d | sudo tee %s/profiling`", is_panthor ? 3 : 1,
                          gpu->folder);
}

struct reading drm_gpu_read_clock(const struct drm_gpu *gpu)
{
    char text[32];
    struct reading reading = {.state = READING_MEASURED};
    /* Meanwhile devfreq goes on showing the last clock. */
    file_read_value(text, sizeof text, "%s/device/power/runtime_status", gpu->devfreq);
    if (text_is(text, "suspended"))
        reading.state = READING_ASLEEP;
    else if (!file_read_value(text, sizeof text, "%s/cur_freq", gpu->devfreq) ||
             !text_to_u64(text, &reading.value))
        reading.state = READING_FAILED;
    return reading;
}
