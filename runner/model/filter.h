// --filter: a condition on a case's values, such as `dtype=f16 and (m>=1024 or not layout=NN)`.
#pragma once

#include "model/case_key.h"

typedef struct Filter Filter;

Filter *filter_parse(const char *text, GError **error);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

// A NULL filter matches everything. The name `suite` stands for the case's suite.
bool filter_matches(const Filter *filter, const char *suite, const Values *values);
bool filter_matches_key(const Filter *filter, const CaseKey *key);

// Fails if the filter uses a name that is not in `names`.
bool filter_check_names(const Filter *filter, const Names *names, GError **error);
