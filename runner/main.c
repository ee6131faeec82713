#include "base/process.h"
#include "base/text.h"
#include "build/builder.h"
#include "cli/commands.h"
#include "worker/worker.h"

#include <stdio.h>

static const Command *const COMMANDS[] = {
    &RUN_COMMAND,      &ACCEPT_COMMAND,  &COMPARE_COMMAND, &REPORT_COMMAND,  &LIST_COMMAND,
    &BUILD_COMMAND,    &TUNE_COMMAND,    &MERGE_COMMAND,   &HISTORY_COMMAND, &BISECT_COMMAND,
    &SELFTEST_COMMAND, &DEVICES_COMMAND, &INIT_COMMAND,
};

static void print_usage(FILE *stream) {
    fputs("perfsweep tells whether a change made any kernel slower, by how much, and why.\n\n"
          "Usage: perfsweep COMMAND [OPTION...]\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nperfsweep COMMAND --help gives its options and examples.\n\n"
          "Exit codes: 0 passed, 1 regressed, 2 bad usage or input, 3 the gate cannot say yes.\n",
          stream);
}

static ExitCode dispatch(char **argv, GError **error) {
    const char *names[G_N_ELEMENTS(COMMANDS) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        Options options;
        names[i] = COMMANDS[i]->name;
        if (g_str_equal(argv[0], names[i]))
            return options_parse(COMMANDS[i], argv, &options, error)
                       ? COMMANDS[i]->run(&options, error)
                       : EXIT_BAD_INPUT;
    }
    fail(error, "there is no command '%s'; %s", argv[0], text_suggest(argv[0], names));
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_str_equal(argv[1], WORKER_ROLE))
        worker_main();
    if (g_str_equal(argv[1], TOOL_ROLE))
        tool_main();
    if (g_str_equal(argv[1], BUILDER_ROLE))
        builder_main();

    process_settle_environment();
    g_autoptr(GError) error = NULL;
    ExitCode exit_code = EXIT_PASSED;
    if (g_str_equal(argv[1], "--version"))
        puts("perfsweep " PERFSWEEP_VERSION);
    else if (g_str_equal(argv[1], "help") && argc > 2)
        exit_code = dispatch((char *[]){argv[2], "--help", NULL}, &error);
    else if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
        print_usage(stdout);
    else
        exit_code = dispatch(argv + 1, &error);
    if (error)
        say("perfsweep: %s", text_printable(error->message));
    if (fflush(stdout) != 0 && exit_code == EXIT_PASSED) {
        say("perfsweep: cannot write the output");
        return EXIT_CANNOT_SAY;
    }
    return (int)exit_code;
}
