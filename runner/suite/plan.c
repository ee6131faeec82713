#include "suite/plan.h"

static const Field DESCRIPTION_FIELDS[] = {
    FIELD(PlannedCase, known_failure, TEXT),
    FIELD_AS("build", PlannedCase, kernel.build, TEXT),
    FIELD_AS("launch", PlannedCase, kernel.program, TEXT),
    FIELD_AS("reference_build", PlannedCase, reference.build, TEXT),
    FIELD_AS("reference_launch", PlannedCase, reference.program, TEXT),
    TOLERANCE_FIELDS(PlannedCase),
    FIELD(PlannedCase, flops, NUMBER),
    FIELD(PlannedCase, bytes, NUMBER),
    FIELD(PlannedCase, threshold_pct, NUMBER),
    FIELD(PlannedCase, dtype, TEXT),
    FIELD(PlannedCase, resolved_config, TEXT),
    FIELD(PlannedCase, test_vector, TEXT),
    FIELD_AS("yardstick", PlannedCase, yardstick_name, TEXT),
    FIELD_AS("yardstick_build", PlannedCase, yardstick.build, TEXT),
    FIELD_AS("yardstick_launch", PlannedCase, yardstick.program, TEXT),
    {0},
};

typedef struct {
    Suite *suite;
    GPtrArray *cases;
} Planning;

static void add_case(const WalkedCase *walked, void *context) {
    Planning *planning = context;
    PlannedCase *planned = g_new0(PlannedCase, 1);
    fields_from_json(DESCRIPTION_FIELDS, planned, walked->description);
    planned->key = case_key_new(planning->suite->info.name, walked->values,
                                planning->suite->info.config_names);
    planned->kernel.reader =
        suite_hook(planning->suite, json_get_integer(walked->description, "reader"));
    planned->extractor =
        suite_hook(planning->suite, json_get_integer(walked->description, "extractor"));
    planned->yardstick.reader =
        suite_hook(planning->suite, json_get_integer(walked->description, "yardstick_reader"));
    planned->listed_as = planned->key;
    planned->skip = intern(walked->skip);
    g_ptr_array_add(planning->cases, planned);
}

GPtrArray *plan_new(Suite *suite, Level level, const Filter *filter, GError **error) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(g_free);
    Planning planning = {suite, cases};
    Walk walk = {.level = level,
                 .filter = filter,
                 .with_kernels = true,
                 .visit = add_case,
                 .context = &planning};
    return suite_walk(suite, &walk, error) ? g_steal_pointer(&cases) : NULL;
}

ProgramKind recipe_kind(const Recipe *recipe) {
    const Program *program = recipe->program ? program_of(recipe->program, NULL) : NULL;
    return program ? program->kind : PROGRAM_OF_STEPS;
}
