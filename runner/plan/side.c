#include "plan/side.h"

void side_start(Side *side, SideName name) {
    *side =
        (Side){.name = name, .files = g_hash_table_new(NULL, NULL), .results = g_ptr_array_new()};
    side_set_cases(side, g_ptr_array_new());
    side_index(side);
}

void side_clear(Side *side) {
    g_clear_pointer(&side->suite, suite_free);
    g_ptr_array_unref(side->cases);
    g_ptr_array_unref(side->plan);
    g_ptr_array_unref(side->chosen);
    g_hash_table_unref(side->planned);
    g_hash_table_unref(side->files);
    g_ptr_array_unref(side->results);
    g_hash_table_unref(side->by_case);
    g_hash_table_unref(side->by_problem);
    if (side->name == SIDE_OLD)
        g_clear_pointer(&side->run, run_free);
}

bool side_is_built(const Side *side) {
    return side->origin != ORIGIN_NONE && side->origin != ORIGIN_BASELINE;
}

void side_set_cases(Side *side, GPtrArray *cases) {
    g_clear_pointer(&side->cases, g_ptr_array_unref);
    side->cases = cases;
    GPtrArray *plan = g_ptr_array_sized_new(cases->len);
    g_ptr_array_extend(plan, cases, NULL, NULL);
    side_set_plan(side, plan);
}

void side_set_plan(Side *side, GPtrArray *plan) {
    g_clear_pointer(&side->plan, g_ptr_array_unref);
    g_clear_pointer(&side->planned, g_hash_table_unref);
    side->plan = plan;
    side->planned = rows_by_case(plan);
    side_choose(side, g_ptr_array_ref(plan));
}

void side_choose(Side *side, GPtrArray *chosen) {
    g_clear_pointer(&side->chosen, g_ptr_array_unref);
    side->chosen = chosen;
}

void side_index(Side *side) {
    g_clear_pointer(&side->by_case, g_hash_table_unref);
    g_clear_pointer(&side->by_problem, g_hash_table_unref);
    side->by_case = rows_by_case(side->results);
    side->by_problem = rows_by_problem(side->results);
}

const PlannedCase *side_planned(const Side *side, const CaseKey *key) {
    return g_hash_table_lookup(side->planned, key);
}

Result *side_result(const Side *side, const CaseKey *key) {
    return g_hash_table_lookup(side->by_case, key);
}
