#include "cli/commands.h"
#include "cli/output.h"

int command_agent(const struct options *options)
{
    (void)options;
    output_note("this is not written yet");
    return ERROR_FAILED;
}
