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

const struct view process_view = {
    .name = "Processes", .context = CONTEXT_PROCESSES, .draw = draw, .handle = handle};

void processes_show(struct screen *screen, struct event *event)
{
    (void)event;
    screen_go_to(screen, VIEW_PROCESSES);
}
