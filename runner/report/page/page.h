// The parts that all pages are made of.
#pragma once

#include "report/markup.h"

// A page is laid out quickly only up to some size. The CSV files have every row.
enum { MOST_TABLE_ROWS = 1500 };

// `assets` is where the stylesheet and the script lie, as a prefix; NULL puts them into the page.
GString *page_open(const char *title, const char *assets);
GString *page_close(GString *page, const char *assets);
bool page_write_assets(const char *folder, GError **error);

// Headers that start with a space are of numbers, and align right. With no title, no section is
// made.
void table_open(GString *page, const char *title, const char *const *headers);
// Says so if the table had more than MOST_TABLE_ROWS rows, and in which file they are.
void table_close(GString *page, guint rows, const char *file);
#define HEADERS(...) ((const char *const[]){__VA_ARGS__, NULL})

// A cell that shows `text` and sorts by `value`.
void number_cell(GString *page, double value, const char *text);
