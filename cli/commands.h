/* One function for each command. Each returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

int command_screen(const struct options *options);
int command_list(const struct options *options);
int command_plan(const struct options *options);
int command_stat(const struct options *options);
int command_preset(const struct options *options);
int command_catalog(const struct options *options);
int command_sweep(const struct options *options);
int command_record(const struct options *options);
int command_replay(const struct options *options);
int command_export(const struct options *options);
int command_serve(const struct options *options);
int command_agent(const struct options *options);
int command_doctor(const struct options *options);

#endif
