/* Which events the keyed procfs files give, and what they mean. */
#include <stdlib.h>
#include <string.h>

#include "backends/system/events.h"
#include "backends/system/keyed.h"

struct known_field {
    const char *file;
    enum field_form form;
    const char *key, *minus;
    struct system_event about;
};

/* A key that ends in '*' stands for every key that starts so. The first match counts. */
struct meaning {
    const char *key, *description;
};

/* clang-format off */
static const struct known_field scheduler[] = {
    {"/proc/stat", FORM_PLAIN, "ctxt", NULL, {"context-switches", "Context switches",
     "Times that a CPU went from one task to another.", EVENT_COUNT, "", RANK_CONTEXT_SWITCHES}},
    {"/proc/stat", FORM_PLAIN, "processes", NULL, {"forks", "Forks",
     "Processes and threads created.", EVENT_COUNT, "", 0}},
    {"/proc/stat", FORM_PLAIN, "intr", NULL, {"interrupts", "Interrupts",
     "Hardware interrupts served, with those of timers and between CPUs.", EVENT_COUNT, "",
     RANK_INTERRUPTS}},
    {"/proc/stat", FORM_PLAIN, "softirq", NULL, {"soft-interrupts", "Soft interrupts",
     "Runs of work that the kernel put off until after an interrupt.", EVENT_COUNT, "", 0}},
    {"/proc/stat", FORM_PLAIN, "procs_running", NULL, {"run-queue", "Run queue",
     "Threads that are on a CPU or ready for one. The thread that takes the sample is among them.",
     EVENT_LEVEL, "", RANK_RUN_QUEUE}},
    {"/proc/stat", FORM_PLAIN, "procs_blocked", NULL, {"blocked", "Blocked on I/O",
     "Threads that sleep until input or output completes.", EVENT_LEVEL, "", 0}},
    {"/proc/loadavg", FORM_LOAD_1, NULL, NULL, {"load-1", "Load, 1 min",
     "Runnable and uninterruptible threads, averaged over about a minute.", EVENT_LEVEL, "", 0}},
    {"/proc/loadavg", FORM_LOAD_5, NULL, NULL, {"load-5", "Load, 5 min",
     "Runnable and uninterruptible threads, averaged over about 5 minutes.", EVENT_LEVEL, "", 0}},
    {"/proc/loadavg", FORM_LOAD_15, NULL, NULL, {"load-15", "Load, 15 min",
     "Runnable and uninterruptible threads, averaged over about 15 minutes.", EVENT_LEVEL, "", 0}},
};

static const struct known_field memory[] = {
    {"/proc/meminfo", FORM_KIB, "MemTotal", "MemAvailable", {"used", "Memory used",
     "RAM that a new program could not have without swapping: MemTotal less MemAvailable.",
     EVENT_LEVEL, "B", RANK_MEMORY_USED}},
    {"/proc/meminfo", FORM_KIB, "SwapTotal", "SwapFree", {"swap-used", "Swap used",
     "Swap space that holds pages: SwapTotal less SwapFree.", EVENT_LEVEL, "B", 0}},
    {"/proc/vmstat", FORM_PLAIN, "pgfault", NULL, {"page-faults", "Page faults",
     "Accesses for which the kernel had to map a page, whether or not it read the disk.",
     EVENT_COUNT, "", RANK_PAGE_FAULTS}},
};

/* The kernel also prints a "full" line for CPUs, but only a cgroup's has a meaning. */
static const struct known_field pressure[] = {
    {"/proc/pressure/cpu", FORM_STALL, "some", NULL, {"cpu-some", "CPU pressure",
     "Time in which at least one task was ready to run but had no CPU.", EVENT_ACTIVITY, "ns",
     RANK_CPU_PRESSURE}},
    {"/proc/pressure/memory", FORM_STALL, "some", NULL, {"memory-some", "Memory pressure",
     "Time in which at least one task waited for reclaim, swap or an evicted page.",
     EVENT_ACTIVITY, "ns", 0}},
    {"/proc/pressure/memory", FORM_STALL, "full", NULL, {"memory-full", "Memory stall",
     "Time in which every task with work to do waited for memory.", EVENT_ACTIVITY, "ns", 0}},
    {"/proc/pressure/io", FORM_STALL, "some", NULL, {"io-some", "I/O pressure",
     "Time in which at least one task waited for storage.", EVENT_ACTIVITY, "ns", 0}},
    {"/proc/pressure/io", FORM_STALL, "full", NULL, {"io-full", "I/O stall",
     "Time in which every task with work to do waited for storage.", EVENT_ACTIVITY, "ns", 0}},
};

static const struct known_field irq_pressure =
    {"/proc/pressure/irq", FORM_STALL, "full", NULL, {"irq-full", "Interrupt stall",
     "Time that interrupt handlers took from running tasks.", EVENT_ACTIVITY, "ns", 0}};
/* clang-format on */

static const struct meaning meminfo_meanings[] = {
    {"MemTotal", "RAM that the kernel manages."},
    {"MemFree", "RAM that holds nothing, not even cache."},
    {"MemAvailable", "The kernel's estimate of the RAM that programs could get without swapping."},
    {"Buffers", "Cache of raw block devices, mostly file system metadata."},
    {"Cached", "File contents kept in RAM, with tmpfs and shared memory."},
    {"SwapCached", "Pages that are both in RAM and in swap."},
    {"Swap*", "Swap space."},
    {"Active*", "Memory used lately, which is reclaimed last."},
    {"Inactive*", "Memory not used lately, which is reclaimed first."},
    {"Unevictable", "Memory that reclaim may not take."},
    {"Mlocked", "Memory that programs have locked in RAM."},
    {"Zswap*", "The compressed cache in front of swap."},
    {"Dirty", "Changed file contents that have yet to be written."},
    {"Writeback*", "File contents on their way to storage."},
    {"AnonPages", "Heaps, stacks and other memory with no file behind it."},
    {"Mapped", "File contents mapped into programs."},
    {"Shmem*", "Shared memory and tmpfs."},
    {"Slab", "The kernel's own objects."},
    {"SReclaimable", "Kernel objects that can be dropped, such as cached inodes."},
    {"SUnreclaim", "Kernel objects that cannot be dropped."},
    {"KernelStack", "The kernel stacks of all threads."},
    {"PageTables", "Tables that translate programs' addresses."},
    {"Commit*", "Memory promised to programs, and the limit on it."},
    {"Huge*", "The reserved pool of huge pages."},
    {"*", "An amount of memory as the kernel accounts it."},
};

static const struct meaning vmstat_meanings[] = {
    {"pgfault", "Page faults of every kind."},
    {"pgmajfault", "Page faults that had to wait for storage."},
    {"pgpgin", "KiB read from block devices."},
    {"pgpgout", "KiB written to block devices."},
    {"pswpin", "Pages read from swap."},
    {"pswpout", "Pages written to swap."},
    {"pgalloc_*", "Pages allocated in one zone."},
    {"pgfree", "Pages freed."},
    {"pgscan_*", "Pages that reclaim looked at."},
    {"pgsteal_*", "Pages that reclaim freed."},
    {"allocstall*", "Allocations that had to reclaim memory themselves."},
    {"oom_kill", "Processes killed for lack of memory."},
    {"workingset_refault*", "Evicted pages that were needed again."},
    {"numa_*", "Placement and balancing of pages among NUMA nodes."},
    {"compact_*", "Compaction, which moves pages to make large free blocks."},
    {"thp_*", "Transparent huge pages."},
    {"nr_dirtied", "File pages changed."},
    {"nr_written", "File pages written back."},
    {"nr_kernel_stack", "KiB of kernel stacks."},
    {"*", "A statistic of the memory manager, in the kernel's own unit, which is mostly pages."},
};

/* In /proc/vmstat "nr_" marks a level, but for these. */
static const char *const vmstat_counts_with_nr[] = {
    "nr_dirtied", "nr_written", "nr_throttled_written", "nr_vmscan_*", "nr_foll_pin_*", "nr_tlb_*",
};

static bool matches(const char *pattern, const char *key)
{
    size_t length = strcspn(pattern, "*");
    return strncmp(pattern, key, length) == 0 && (pattern[length] || !key[length]);
}

static const char *describe_key(struct catalog *catalog, const struct meaning *meaning,
                                const struct known_field *field)
{
    while (!matches(meaning->key, field->key))
        meaning++;
    return catalog_format(catalog, "%s %s in %s.", meaning->description, field->key, field->file);
}

static enum event_kind vmstat_kind(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(vmstat_counts_with_nr); i++) {
        if (matches(vmstat_counts_with_nr[i], key))
            return EVENT_COUNT;
    }
    return text_starts_with(key, "nr_") || text_is(key, "workingset_nodes") ? EVENT_LEVEL
                                                                            : EVENT_COUNT;
}

static void add_fields(struct catalog *catalog, const char *group, const struct known_field *fields,
                       size_t count)
{
    for (const struct known_field *field = fields; field < fields + count; field++) {
        struct event *event = system_event_add(catalog, group, &field->about, field->file);
        system_event_set_number(event, "form", field->form);
        if (field->key)
            catalog_set(catalog, &event->attributes, "key", field->key);
        if (field->minus)
            catalog_set(catalog, &event->attributes, "minus", field->minus);
        if (field->form >= FORM_LOAD_1)
            event->scale = 0.01;
    }
}

static void add_meminfo_key(struct catalog *catalog, struct known_field *field)
{
    bool counts_pages = text_starts_with(field->key, "HugePages_");
    field->form = counts_pages ? FORM_PLAIN : FORM_KIB;
    field->about.kind = EVENT_LEVEL;
    field->about.unit = counts_pages ? "" : "B";
    field->about.description = describe_key(catalog, meminfo_meanings, field);
    add_fields(catalog, "memory", field, 1);
}

static void add_vmstat_key(struct catalog *catalog, struct known_field *field)
{
    field->about.kind = vmstat_kind(field->key);
    field->about.description = describe_key(catalog, vmstat_meanings, field);
    add_fields(catalog, "vmstat", field, 1);
}

/* Kernels differ in their keys, so the file itself is the list. */
static void add_every_key(struct catalog *catalog, const char *sysroot, const char *path,
                          void (*add)(struct catalog *, struct known_field *))
{
    struct kernel_file *file = NULL;
    struct verdict verdict = {0};
    if (!kernel_files_get(&file, sysroot, path, &verdict))
        return;
    for (const char *line = file->text; *line && !catalog->overflowed;
         line = kernel_text_next_line(line)) {
        char *key = text_copy_part(line, kernel_text_name_length(line));
        if (*key) {
            struct known_field field = {.file = path, .key = key, .about.unit = ""};
            field.about.name = field.about.label = catalog_text(catalog, key);
            add(catalog, &field);
        }
        free(key);
    }
    kernel_files_close(file);
}

void keyed_describe(struct catalog *catalog, const char *sysroot)
{
    add_fields(catalog, "scheduler", scheduler, COUNT_OF(scheduler));
    add_fields(catalog, "memory", memory, COUNT_OF(memory));
    add_every_key(catalog, sysroot, "/proc/meminfo", add_meminfo_key);
    add_every_key(catalog, sysroot, "/proc/vmstat", add_vmstat_key);
    add_fields(catalog, "pressure", pressure, COUNT_OF(pressure));
    if (kernel_file_exists(sysroot, "%s", irq_pressure.file))
        add_fields(catalog, "pressure", &irq_pressure, 1);
}
