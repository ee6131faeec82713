#include "cli/options.h"

#include "base/text.h"

typedef enum {
    FLAG,
    TEXT,
    AMOUNT,
    COUNT,
    LEVEL,
    CACHE,
    PARAMETER,
    OLD_PARAMETER,
    SBATCH
} OptionKind;

typedef struct {
    const char *name;
    OptionKind kind;
    size_t offset;
    const char *placeholder, *help;
} Option;

#define SETTING(member) offsetof(Options, settings.member)
#define OWN(member) offsetof(Options, member)

static const Option OPTIONS[] = {
    {"out", TEXT, SETTING(out), "DIR",
     "Where to write (default: a new folder under perf-runs/, or perf-history/ for the site)"},
    {"baselines", TEXT, SETTING(baselines), "DIR", "Where baselines live (default: baselines)"},
    {"device", TEXT, SETTING(device), "DEVICE",
     "auto, cpu, hip[:N,...] or cuda[:N,...] (default: auto)"},
    {"arch", TEXT, SETTING(arch), "ARCH", "An architecture that need not be here, such as gfx90a"},
    {"level", LEVEL, SETTING(level), "LEVEL", "quick, full or exhaustive (default: full)"},
    {"filter", TEXT, SETTING(filter), "EXPR", "Only these cases, as in 'dtype=f16 and m>=1024'"},
    {"shapes", TEXT, SETTING(shapes), "FILE",
     "Problems from a config list, Tensile YAML, bench log or CSV"},
    {"set", PARAMETER, 0, "NAME=VALUE", "Set a suite's parameter; may be repeated"},
    {"threshold", AMOUNT, SETTING(threshold_pct), "PERCENT",
     "The smallest change that counts (default: 1 on a GPU, 3 on cpu)"},
    {"budget", AMOUNT, SETTING(budget_s), "SECONDS",
     "How long to time an undecided case (default: 0.25 on a GPU, 1 on cpu, 4 for a tool)"},
    {"timeout", AMOUNT, SETTING(timeout_s), "SECONDS",
     "The limit on a case's build, check and timing, each (default: 120)"},
    {"jobs", COUNT, SETTING(jobs), "N", "Builds at once (default: one for each core)"},
    {"cache", CACHE, SETTING(cache), "MODE",
     "cold flushes the L2 before each launch, warm does not (default: cold)"},
    {"accept", FLAG, OWN(accept), NULL,
     "Store the run if there is no baseline yet or the gate passes"},
    {"no-baseline", FLAG, SETTING(no_baseline), NULL, "Measure only"},
    {"check-only", FLAG, OWN(check_only), NULL, "Build and verify, with no timing"},
    {"against", TEXT, SETTING(against), "REV",
     "Compare with a git revision in place of the baseline"},
    {"against-set", OLD_PARAMETER, 0, "NAME=VALUE",
     "Compare with the suite as it is with this parameter, such as another install; may be "
     "repeated"},
    {"repository", TEXT, SETTING(repository), "DIR",
     "The git checkout that the revisions are of, if the suite lies outside it"},
    {"across", TEXT, SETTING(across), "AXIS=A:B", "Compare two values of an axis within the run"},
    {"dry-run", FLAG, OWN(dry_run), NULL, "Count each level's cases and estimate its time"},
    {"resume", FLAG, SETTING(resume), NULL, "Finish the run in --out, or the last unfinished one"},
    {"shard", TEXT, SETTING(shard), "I/N", "Do part I of N, from 1; merge joins them"},
    {"slurm", COUNT, OWN(slurm), "N", "Run N shards as a Slurm job array, and merge them"},
    {"sbatch", SBATCH, 0, "OPTION",
     "Pass an option to sbatch, as in --sbatch=--gpus=1; may be repeated"},
    {"share", AMOUNT, SETTING(share_pct), "PERCENT",
     "The share of its best speed that the quick list keeps for each problem (default: 93)"},
    {"reason", TEXT, OWN(reason), "TEXT",
     "Why the baseline changes. A regression is stored only by accept, with a reason"},
    {"prune", FLAG, OWN(prune), NULL, "Drop the rows that the suite no longer declares"},
    {"environment", FLAG, OWN(environment), NULL, "Renew the stored times and keep the kernels"},
    {"skipped", FLAG, OWN(skipped), NULL, "List the skipped cases, with their reasons"},
    {"db", TEXT, OWN(db), "FILE",
     "The history (history's default: perf-history.db); a run's page then says which regressions "
     "are new"},
    {"split", FLAG, OWN(split), NULL,
     "Put the page's styles, script and plots in files, for Jenkins"},
    {"good", TEXT, OWN(good), "REV", "A revision from before the change"},
    {"bad", TEXT, OWN(bad), "REV", "A revision that has the change (default: HEAD)"},
    {"trials", COUNT, OWN(trials), "N", "Trials of each size and slowdown (default: 5)"},
};

// What would otherwise be ignored in silence.
static const struct {
    const char *option, *const *idle_options, *why;
} EXCLUSIONS[] = {
    {"check-only", TEXTS("threshold", "budget", "cache", "db"), "nothing is timed"},
    {"no-baseline", TEXTS("baselines"), "no baseline is read"},
    {"against-set", TEXTS("baselines"), "no baseline is read"},
    {"against", TEXTS("baselines"), "no baseline is read"},
    {"across", TEXTS("baselines"), "no baseline is read"},
};

static const struct {
    const char *command; // NULL for any
    const char *option, *needed, *why;
} NEEDS[] = {
    {NULL, "sbatch", "slurm", "passes options to Slurm"},
    {"run", "reason", "accept", "is stored with a baseline"},
    {"run", "repository", "against", "says where a revision is"},
    {"tune", "repository", "against", "says where a revision is"},
    {"merge", "reason", "accept", "is stored with a baseline"},
    {"merge", "baselines", "accept", "says where a run is stored"},
};

static const double DEFAULT_TIMEOUT_S = 120, DEFAULT_SHARE_PCT = 93;
enum { MOST_COUNT = 100000 };

// They outlive the call that fills them.
static GPtrArray *parameters, *old_parameters, *sbatch_options, *forwarded;
static char **operands;
static GHashTable *given; // from each option's name, or `--set NAME`, to its value

static const Option *option_named(const char *name) {
    const Option *option = OPTIONS;
    while (!g_str_equal(option->name, name))
        option++;
    return option;
}

static bool choose(const char *name, const char *value, const char *const *choices, int *index,
                   GError **error) {
    *index = choice_index(choices, value);
    return *index >= 0 || fail(error, "%s %s: %s", name, value, text_suggest(value, choices));
}

static bool read_amount(const char *name, const char *value, double *amount, GError **error) {
    char *end;
    *amount = g_ascii_strtod(value, &end);
    const char *unit = g_str_equal(name, "--threshold") || g_str_equal(name, "--share") ? "%" : "s";
    bool valid = end != value && (!*end || g_str_equal(end, unit)) && isfinite(*amount) &&
                 (*amount > 0 || (*amount == 0 && *unit == '%'));
    return valid || fail(error, "%s %s: give a positive number, such as 2.5", name, value);
}

// Two filters must both hold. Any other second value would replace the first.
static bool check_once(const Option *option, const char *name, const char *value, GError **error) {
    const char *setting = option->kind == PARAMETER || option->kind == OLD_PARAMETER
                              ? intern_printf("%s %s", name, intern_until(value, "="))
                              : intern(name);
    const char *earlier = g_hash_table_lookup(given, setting);
    value = intern(value ? value : "");
    g_hash_table_insert(given, (char *)setting, (char *)value);
    g_hash_table_insert(given, (char *)intern(name), (char *)value);
    return !earlier || earlier == value || option->kind == SBATCH ||
           g_str_equal(option->name, "filter") ||
           fail(error, "%s is given twice, as '%s' and as '%s'; keep one", setting, earlier, value);
}

static bool is_given(const char *name) {
    return g_hash_table_contains(given, intern_printf("--%s", name));
}

// --dry-run is added to a command that will be run as it is, so nothing is refused for it.
static void say_what_dry_run_leaves(void) {
    static const char *const IDLE[] = {"accept", "budget", "db",        "level", "out",
                                       "resume", "slurm",  "threshold", NULL};
    for (const char *const *name = IDLE; *name; name++)
        if (is_given(*name))
            say("--dry-run counts every level and runs nothing, so it does not use --%s.", *name);
}

static bool check_combinations(const Command *command, GError **error) {
    if (is_given("dry-run"))
        say_what_dry_run_leaves();
    if (is_given("shard") && (is_given("slurm") || is_given("accept")))
        return fail(error, "--shard is one part of a run, so it goes with neither --slurm nor "
                           "--accept; accept with: perfsweep merge --accept");
    for (size_t i = 0; i < G_N_ELEMENTS(EXCLUSIONS); i++)
        for (const Option *idle = OPTIONS; idle < OPTIONS + G_N_ELEMENTS(OPTIONS); idle++)
            if (is_given(EXCLUSIONS[i].option) && is_given(idle->name) &&
                g_strv_contains(EXCLUSIONS[i].idle_options, idle->name))
                return fail(error, "--%s does nothing with --%s, since %s; leave one out",
                            idle->name, EXCLUSIONS[i].option, EXCLUSIONS[i].why);
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDS); i++)
        if ((!NEEDS[i].command || g_str_equal(NEEDS[i].command, command->name)) &&
            is_given(NEEDS[i].option) && !is_given(NEEDS[i].needed))
            return fail(error, "--%s %s, and needs --%s", NEEDS[i].option, NEEDS[i].why,
                        NEEDS[i].needed);
    return true;
}

static gboolean take_option(const char *name, const char *value, void *options, GError **error) {
    static const char *const CACHE_MODES[] = {"cold", "warm", NULL};
    const Option *option = option_named(name + strlen("--"));
    void *member = (char *)options + option->offset;
    guint64 count;
    int index;
    if (!check_once(option, name, value, error))
        return false;
    if (!g_strv_contains(
            TEXTS("out", "resume", "slurm", "sbatch", "accept", "reason", "db", "split"),
            option->name))
        g_ptr_array_add(forwarded,
                        (char *)(value ? intern_printf("%s=%s", name, value) : intern(name)));
    switch (option->kind) {
    case SBATCH:
        g_ptr_array_add(sbatch_options, (char *)intern(value));
        return *value == '-' ||
               fail(error, "--sbatch %s: give one whole option, as in --sbatch=--partition=gpu",
                    value);
    case FLAG:
        *(bool *)member = true;
        return true;
    case TEXT:
        if (*(const char **)member && g_str_equal(option->name, "filter"))
            value = intern_printf("(%s) and (%s)", *(const char **)member, value);
        *(const char **)member = intern(value);
        return *value || fail(error, "%s is empty; give it a value or leave it out", name);
    case AMOUNT:
        return read_amount(name, value, member, error);
    case COUNT:
        if (!g_ascii_string_to_unsigned(value, 10, 1, MOST_COUNT, &count, NULL))
            return fail(error, "%s %s: give a whole number from 1 to %d", name, value, MOST_COUNT);
        *(int *)member = (int)count;
        return true;
    case LEVEL:
        return choose(name, value, LEVEL_NAMES, member, error);
    case CACHE:
        *(const char **)member = intern(value);
        return choose(name, value, CACHE_MODES, &index, error);
    case PARAMETER:
    case OLD_PARAMETER:
        g_ptr_array_add(option->kind == PARAMETER ? parameters : old_parameters,
                        (char *)intern(value));
        return (*value != '=' && strchr(value, '=')) ||
               fail(error, "%s %s: write NAME=VALUE", name, value);
    }
    return false;
}

static GOptionContext *context_for(const Command *command, const char *const *names,
                                   Options *options) {
    GOptionContext *context = g_option_context_new(command->operands);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    for (; *names; names++) {
        const Option *option = option_named(*names);
        // As a file name, a value is taken as it is and not converted from the locale.
        int flags = option->kind == FLAG ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        GOptionEntry entries[] = {{option->name, 0, flags, G_OPTION_ARG_CALLBACK,
                                   (void *)take_option, option->help, option->placeholder},
                                  {0}};
        g_option_group_add_entries(group, entries);
    }
    g_option_group_add_entries(
        group,
        (GOptionEntry[]){
            {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}});
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, intern_printf("Examples:\n%s", command->examples));
    return context;
}

static const char *command_as_typed(char **argv) {
    g_autoptr(GString) text = g_string_new("perfsweep");
    for (; *argv; argv++)
        g_string_append_printf(text, " %s", text_shell_word(*argv));
    return intern(text_printable(text->str));
}

static void explain_unknown(const Command *command, char **argv, const char *const *names,
                            GError **error) {
    for (; *argv; argv++) {
        const char *name = intern_until(*argv, "=");
        if (g_str_has_prefix(name, "--") && g_str_has_suffix((*error)->message, *argv)) {
            g_clear_error(error);
            fail(error, "%s has no option %s; %s", command->name, name,
                 text_suggest(name + strlen("--"), names));
            return;
        }
    }
}

bool options_parse(const Command *command, char **argv, Options *options, GError **error) {
    *options = (Options){.settings = {
                             .command = command_as_typed(argv),
                             .level = LEVEL_FULL,
                             .threshold_pct = NAN,
                             .budget_s = NAN,
                             .timeout_s = DEFAULT_TIMEOUT_S,
                             .share_pct = DEFAULT_SHARE_PCT,
                             .jobs = (int)g_get_num_processors(),
                         }};
    parameters = g_ptr_array_new_null_terminated(1, NULL, true);
    old_parameters = g_ptr_array_new_null_terminated(1, NULL, true);
    sbatch_options = g_ptr_array_new_null_terminated(1, NULL, true);
    forwarded = g_ptr_array_new_null_terminated(1, NULL, true);
    given = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(forwarded, (char *)command->name);
    g_set_prgname(intern_printf("perfsweep %s", command->name));
    g_autoptr(GOptionContext) context = context_for(command, command->options, options);
    g_auto(GStrv) rest = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &rest, error)) {
        if (g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
            explain_unknown(command, argv, command->options, error);
        return false;
    }
    options->settings.parameters = (const char *const *)parameters->pdata;
    if (old_parameters->len)
        options->settings.against_parameters = (const char *const *)old_parameters->pdata;
    options->settings.suites = options->operands = (const char *const *)operands;
    options->operand_count = operands ? g_strv_length(operands) : 0;
    g_ptr_array_add(forwarded, "--");
    for (guint i = 0; i < options->operand_count; i++)
        g_ptr_array_add(forwarded, operands[i]);
    options->forwarded = (const char *const *)forwarded->pdata;
    options->sbatch = sbatch_options->len ? (const char *const *)sbatch_options->pdata : NULL;
    if (options->operand_count < command->least_operands ||
        options->operand_count > command->most_operands)
        return fail(error, "usage: perfsweep %s [OPTION...] %s\nFor example:\n%s", command->name,
                    command->operands, intern_take(g_strchomp(g_strdup(command->examples))));
    return check_combinations(command, error);
}
