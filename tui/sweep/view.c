/* Not written yet. */
#include "tui/views.h"

static void draw(struct screen *screen, struct rect area)
{
    pen_paragraph(&screen->canvas, &area, ROLE_DIM, "Not written yet.");
}

static bool handle(struct screen *screen, struct input input)
{
    (void)screen, (void)input;
    return false;
}

const struct view sweep_view = {
    .name = "Sweep", .context = CONTEXT_SWEEP, .draw = draw, .handle = handle};
