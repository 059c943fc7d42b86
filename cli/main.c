#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"

struct command {
    const char *name;
    int (*run)(const struct options *options);
    bool takes_words, launches, writes_csv;
    const char *usage, *help;
};

static const struct command COMMANDS[] = {
    {NULL, command_screen, false, true, true, "[-- COMMAND...]", "the full-screen monitor"},
    {"list", command_list, true, false, true, "[WORDS...]", "search events and metrics"},
    {"plan", command_plan, false, true, false, "-e EVENTS", "slots and encodings; counts nothing"},
    {"stat", command_stat, false, true, true, "[-- COMMAND...]", "values as text"},
    {"preset", command_preset, true, false, false,
     "list | show NAME | save NAME -e EVENTS | delete NAME", NULL},
    {"catalog", command_catalog, true, false, false,
     "list | add PATH... | remove NAME | check PATH...", NULL},
    {"sweep", command_sweep, true, true, true, "[WORDS...] [-- COMMAND]",
     "rank events by what changed"},
    {"record", command_record, false, true, false, "-o FILE [-- COMMAND]", "write a recording"},
    {"replay", command_replay, true, false, true, "FILE", "open a recording on the screen"},
    {"export", command_export, true, false, true, "FILE", "a recording as csv, json or trace"},
    {"serve", command_serve, false, false, false, "", "offer values to Prometheus"},
    {"agent", command_agent, false, false, false, "", "the far end of --host"},
    {"doctor", command_doctor, false, false, false, "", "what can be counted here, and the fix"},
};

static int print_help(const struct options *options)
{
    puts("countertop: top for hardware performance counters\n\nUsage:");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const struct command *command = &COMMANDS[i];
        char usage[128] = "";
        text_append(usage, sizeof usage, "%s %s", command->name ? command->name : "[OPTIONS]",
                    command->usage);
        printf("  countertop %-28s%s\n", usage, command->help ? command->help : "");
    }
    puts("\nOptions:");
    options_print_help(stdout);
    puts("\nExit status: 0 done, 1 failed, 2 wrong usage or unknown event, 3 does not fit.\n"
         "With a COMMAND, its status. On the screen, ? lists the keys.");
    return output_close(stdout, options, 0);
}

static bool check_usage(const struct command *command, const struct options *options,
                        struct error *error)
{
    if (!command)
        return error_set(error, ERROR_USAGE,
                         "unknown command '%s'; see countertop --help, or put -- before a command "
                         "to count",
                         options->command);
    if (options->words.count && !command->takes_words)
        return error_set(error, ERROR_USAGE, "unexpected '%s'; events follow -e%s",
                         options->words.items[0], command->launches ? " and a command --" : "");
    if (options->launch && !command->launches)
        return error_set(error, ERROR_USAGE, "%s runs no command", command->name);
    if (options->format == FORMAT_CSV && !command->writes_csv)
        return error_set(error, ERROR_USAGE, "%s writes a table or JSON, not CSV", command->name);
    if (options->format == FORMAT_TRACE && command->run != command_export)
        return error_set(error, ERROR_USAGE, "only export writes a trace");
    return true;
}

static int run(const struct options *options)
{
    if (options->help || text_is(options->command, "help"))
        return print_help(options);
    if (options->version) {
        puts("countertop " PACKAGE_VERSION);
        return output_close(stdout, options, 0);
    }
    const struct command *command = NULL;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        command = text_is(COMMANDS[i].name, options->command) ? &COMMANDS[i] : command;
    struct error error;
    if (!check_usage(command, options, &error) || !command)
        return output_error(&error);
    bool wants_text = options->has_format || options->output || !isatty(STDOUT_FILENO);
    return !command->name && wants_text ? command_stat(options) : command->run(options);
}

static void do_nothing(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers are read and written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    /* A failed write becomes an error, so that counters are still given back. Unlike ignoring the
     * signals, a handler does not pass on to a launched command. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);

    struct options options;
    struct error error;
    int status = options_parse(&options, argc, argv, &error) ? run(&options) : output_error(&error);
    options_free(&options);
    return status;
}
