/* The formulas are those of Mesa's tracer, restated: a cycle countable stands here for its
 * percentage of the top clock, already divided by the units that it is summed over. */
#include "backends/adreno/metrics.h"

/* In a formula, `@` stands for the `/` of a name. */
#define OF(block, name) #block "@PERF_" #block "_" #name
#define BOTH(block, name) "(" OF(block, name) " + BV_" OF(block, name) ")"
#define PERCENT(part, whole) "100 * " part " / " whole
#define PER_SECOND(count) count " / duration_time"

#define BUSY OF(RBBM, STATUS_MASKED)
#define SP_BUSY OF(SP, BUSY_CYCLES)
#define SP_BUSY_CYCLES "(" SP_BUSY " / 100 * #max_clock * #shader_cores * duration_time)"
#define FRAGMENTS_6 "(4 * " OF(HLSQ, QUADS) ")"
#define FRAGMENTS_7 OF(SP, PIXELS)
#define FRAGMENT_ALU                                                                               \
    OF(SP, FS_STAGE_FULL_ALU_INSTRUCTIONS) " + " OF(SP, FS_STAGE_HALF_ALU_INSTRUCTIONS) " / 2"
#define VS OF(SP, ANY_EU_WORKING_VS_STAGE)
#define FS OF(SP, ANY_EU_WORKING_FS_STAGE)
#define CS OF(SP, ANY_EU_WORKING_CS_STAGE)
#define STAGES_6 "(" VS " + " FS " + " CS ")"
#define STAGES_7 "(" FS " + " BOTH(SP, ANY_EU_WORKING_VS_STAGE) ")"
#define SAME(formula) formula, formula

enum caveat {
    DOUBTFUL_6 = 1, /* Mesa itself doubts the formula */
    DOUBTFUL_7 = 2,
    BEATS = 4,       /* sources differ on the bytes in a bus beat */
    NEEDS_CORES = 8, /* it is wrong unless the number of shader cores is known */
};

// clang-format off
static const struct row {
    const char *name, *label, *unit, *description;
    unsigned caveats;
    const char *a6xx, *a7xx;
} ROWS[] = {
    {"clock", "GPU clock", "Hz", "The mean core clock. Time in which the core is gated counts as 0.", 0,
     SAME(OF(CP, ALWAYS_COUNT) " / 100 * #max_clock")},
    {"gpu_busy", "GPU busy", "%", "Busy cycles, as a share of the top clock.", 0,
     OF(CP, BUSY_CYCLES), BUSY},
    {"shaders_busy", "Shaders busy", "%",
     "Busy cycles of the shader cores: of the top clock on a6xx, of the GPU's busy time on a7xx.", NEEDS_CORES,
     SP_BUSY, PERCENT(SP_BUSY, BUSY)},
    {"shaders_stalled", "Shaders stalled", "%", "Busy time in which the shader cores execute nothing.", NEEDS_CORES,
     NULL, PERCENT(OF(SP, NON_EXECUTION_CYCLES), BUSY)},
    {"texture_pipes_busy", "Texture pipes busy", "%", "Busy time in which the texture pipes work.", NEEDS_CORES,
     NULL, PERCENT(OF(TP, BUSY_CYCLES), BUSY)},
    {"alus_working", "ALUs working", "%", "Shader time in which the ALUs work.", 0,
     SAME(PERCENT(OF(SP, ALU_WORKING_CYCLES), SP_BUSY))},
    {"efus_working", "EFUs working", "%", "Shader time in which the special-function units work.", 0,
     SAME(PERCENT(OF(SP, EFU_WORKING_CYCLES), SP_BUSY))},
    {"alu_capacity_used", "ALU capacity used", "%", "ALU operations, of the most that busy shader cores could do.", NEEDS_CORES,
     PERCENT("(" OF(SP, VS_STAGE_FULL_ALU_INSTRUCTIONS) " + " FRAGMENT_ALU ")", "(64 * " SP_BUSY_CYCLES ")"),
     PERCENT("(" BOTH(SP, VS_STAGE_FULL_ALU_INSTRUCTIONS) " + " FRAGMENT_ALU ")", "(128 * 2 * " SP_BUSY_CYCLES ")")},
    {"vertex_share", "Vertex share", "%", "Shader work that is for the vertex stage.", 0,
     PERCENT(VS, STAGES_6), PERCENT(BOTH(SP, ANY_EU_WORKING_VS_STAGE), STAGES_7)},
    {"fragment_share", "Fragment share", "%", "Shader work that is for the fragment stage.", 0,
     PERCENT(FS, STAGES_6), PERCENT("(" FS " - " CS ")", STAGES_7)},
    {"compute_share", "Compute share", "%", "Shader work that is for compute.", 0,
     PERCENT(CS, STAGES_6), PERCENT(CS, STAGES_7)},
    {"texture_fetch_stall", "Texture fetch stall", "%", "Time in which the shader cores wait for textures.", DOUBTFUL_6 | NEEDS_CORES,
     OF(SP, STALL_CYCLES_TP), PERCENT(BOTH(SP, STALL_CYCLES_TP), BUSY)},
    {"vertex_fetch_stall", "Vertex fetch stall", "%", "Time in which primitive control waits for vertices.", DOUBTFUL_6,
     OF(PC, STALL_CYCLES_VFD) " / #shader_cores", PERCENT(BOTH(PC, STALL_CYCLES_VFD), BUSY)},
    {"stalled_on_memory", "Stalled on memory", "%", "Time in which the L2 cache waits for the memory bus.", DOUBTFUL_6,
     OF(UCHE, STALL_CYCLES_ARBITER) " / #shader_cores", PERCENT(OF(UCHE, STALL_CYCLES_ARBITER), BUSY)},
    {"texture_l1_miss", "Texture L1 miss", "%", "Texture requests that miss the L1 cache.", 0,
     PERCENT(OF(TP, L1_CACHELINE_MISSES), OF(TP, L1_CACHELINE_REQUESTS)),
     PERCENT(BOTH(TP, L1_CACHELINE_MISSES), BOTH(TP, L1_CACHELINE_REQUESTS))},
    {"texture_l2_miss", "Texture L2 miss", "%", "Texture requests that miss the L2 cache.", DOUBTFUL_7,
     PERCENT(OF(UCHE, VBIF_READ_BEATS_TP), "(2 * " OF(UCHE, READ_REQUESTS_TP) ")"),
     PERCENT("2 * " OF(UCHE, VBIF_READ_BEATS_TP), OF(UCHE, READ_REQUESTS_TP))},
    {"instruction_cache_miss", "Instruction cache miss", "%", "Shader instruction fetches that miss the L1 cache.", 0,
     NULL, PERCENT(BOTH(SP, ICL1_MISSES), BOTH(SP, ICL1_REQUESTS))},
    {"texture_memory_read", "Texture memory read", "B/s", "Memory bandwidth that textures take.", BEATS,
     NULL, PER_SECOND("32 * (" OF(UCHE, VBIF_READ_BEATS_TP) " + CMP@PERF_CMPDECMP_VBIF_READ_DATA)")},
    {"vertex_memory_read", "Vertex memory read", "B/s", "Memory bandwidth that vertex fetch takes.", DOUBTFUL_6 | DOUBTFUL_7 | BEATS,
     SAME(PER_SECOND("32 * " OF(UCHE, VBIF_READ_BEATS_VFD)))},
    {"shader_memory_read", "Shader memory read", "B/s", "Memory bandwidth that shaders' loads take.", DOUBTFUL_6 | DOUBTFUL_7 | BEATS,
     SAME(PER_SECOND("32 * " OF(UCHE, VBIF_READ_BEATS_SP)))},
    {"vertices_shaded", "Vertices shaded", "/s", "Runs of the vertex shader.", 0,
     PER_SECOND(OF(PC, VS_INVOCATIONS)), PER_SECOND(BOTH(PC, VS_INVOCATIONS))},
    {"fragments_shaded", "Fragments shaded", "/s", "Fragments that reach the shader cores.", 0,
     PER_SECOND(FRAGMENTS_6), PER_SECOND(FRAGMENTS_7)},
    {"primitives_in", "Primitives in", "/s", "Primitives that reach triangle setup.", 0,
     SAME(PER_SECOND(OF(TSE, INPUT_PRIM)))},
    {"primitives_rejected", "Primitives rejected", "%", "Primitives that are dropped without clipping.", 0,
     SAME(PERCENT(OF(TSE, TRIVAL_REJ_PRIM), OF(TSE, INPUT_PRIM)))},
    {"primitives_clipped", "Primitives clipped", "%", "Primitives that have to be clipped.", 0,
     SAME(PERCENT(OF(TSE, CLIPPED_PRIM), OF(TSE, INPUT_PRIM)))},
    {"mean_polygon_area", "Mean polygon area", "pixels", "Fragments for each visible primitive.", 0,
     FRAGMENTS_6 " / " OF(TSE, OUTPUT_VISIBLE_PRIM), FRAGMENTS_7 " / " OF(TSE, OUTPUT_VISIBLE_PRIM)},
    {"textures_per_fragment", "Textures per fragment", "", "Texture samples for each fragment.", 0,
     OF(TP, OUTPUT_PIXELS) " / " FRAGMENTS_6, OF(TP, OUTPUT_PIXELS) " / " FRAGMENTS_7},
    {"alu_per_vertex", "ALU operations per vertex", "", "Full-precision ALU operations for each vertex.", 0,
     OF(SP, VS_STAGE_FULL_ALU_INSTRUCTIONS) " / " OF(PC, VS_INVOCATIONS),
     "4 * " BOTH(SP, VS_STAGE_FULL_ALU_INSTRUCTIONS) " / " BOTH(PC, VS_INVOCATIONS)},
    {"pixels_culled_by_lrz", "Pixels culled by LRZ", "%", "Pixels that the low-resolution depth test drops.", 0,
     SAME("100 - " PERCENT(OF(LRZ, VISIBLE_PIXEL_AFTER_LRZ), OF(LRZ, TOTAL_PIXEL)))},
    {"preemptions", "Preemptions", "/s", "Times that one job interrupts another.", 0,
     PER_SECOND(OF(CP, NUM_PREEMPTIONS)), PER_SECOND(OF(CP, NUM_PREEMPTIONS) " / 2")},
};
// clang-format on

static struct event *add_metric(struct group *group, const struct row *row, unsigned generation)
{
    struct catalog *catalog = group->catalog;
    bool doubtful = row->caveats & (generation == 6 ? DOUBTFUL_6 : DOUBTFUL_7);
    bool beats = row->caveats & BEATS;
    struct event *event = catalog_add_event(group, row->name);
    event->kind = EVENT_METRIC;
    event->formula = generation == 6 ? row->a6xx : row->a7xx;
    event->unit = row->unit;
    event->label = catalog_format(catalog, "%s%s", row->label, doubtful || beats ? " (?)" : "");
    event->description = catalog_format(
        catalog, "%s%s%s", row->description,
        doubtful ? " Doubtful: Mesa, where the formula is from, is not sure of it." : "",
        beats ? " It takes a bus beat as 32 bytes; if that is 16, it reads double." : "");
    return event;
}

void adreno_metrics_add(struct catalog *catalog, unsigned generation,
                        const struct adreno_chip *chip)
{
    if ((generation != 6 && generation != 7) || catalog_find_group(catalog, "adreno"))
        return;
    struct group *group = catalog_add_group(catalog, "adreno");
    group->label = "Metrics";
    group->description = "Figures that are worked out from several countables.";
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        if (generation == 6 && !ROWS[i].a6xx)
            continue;
        struct event *event = add_metric(group, &ROWS[i], generation);
        if (chip && !chip->shader_cores && ROWS[i].caveats & NEEDS_CORES)
            event->unavailable = "it needs the number of shader cores, which is not known for "
                                 "this chip";
    }
}
