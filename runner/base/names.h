// A set of names, such as a suite's axes.
//
// Sets are interned as text is: they last as long as the process, and two are equal exactly when
// their pointers are. NULL is the empty set. Safe to use from any thread.
#pragma once

#include "base/base.h"

typedef struct Names Names;

// Files and Lua hold a set as one text, with spaces between the names. NULL reads as empty.
const Names *names_parse(const char *text);
const char *names_text(const Names *names);

const Names *names_union(const Names *a, const Names *b);
const Names *names_with(const Names *names, const char *name);

bool names_contain(const Names *names, const char *name);
// Interned and sorted, up to a NULL.
const char *const *names_list(const Names *names);

// A list of texts up to a NULL, written in place.
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})
