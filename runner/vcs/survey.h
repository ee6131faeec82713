// Loads a suite of the working tree to learn which files it names. Its `prepare` step does not run.
//
// Call survey_new and survey_load, and then survey_cases for what only its cases name. The survey
// must outlast the suite. Texts are interned, and the caller frees each array.
#pragma once

#include "model/settings.h"
#include "suite/suite.h"

Survey *survey_new(void);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

Suite *survey_load(Survey *survey, const char *file, const DeviceFacts *device,
                   const Settings *settings, GError **error);
// Gives the functions that the cases in scope launch.
GPtrArray *survey_cases(Survey *survey, Suite *suite, const Settings *settings);

// The members of a set of texts, sorted.
GPtrArray *texts_of_set(GHashTable *set);
// Adds to a set the first group of each match.
void add_matches(GHashTable *set, const GRegex *pattern, const char *text);
// Adds to a set whatever may be a path in a command's argument or a script's line.
void add_names_in(GHashTable *names, const char *text);
// The survey's paths, and the names in its words.
GPtrArray *survey_names(const Survey *survey);

// With the home folder in place of the ways in which a shell or make would write it.
const char *with_home_written_out(const char *text);
