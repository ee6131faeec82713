// The table of changes that each page of the site has, and the words in it. Texts are interned.
#pragma once

#include "history/trend.h"

// From the site's root.
const char *trend_page_path(const Trend *trend);
const char *commit_range(const TrendChange *change);
const char *days_of(const TrendChange *change);

// `changes` are TrendChange. `root` leads from the page to the site's root.
void add_change_table(GString *page, GPtrArray *changes, const char *root);
