// Seeded properties: any text survives an id, a filter and a CSV file, and no bytes break a reader.
#include "base/files.h"
#include "code/code_object.h"
#include "code/resources.h"
#include "model/filter.h"
#include "store/csv.h"

#include <perfsweep/portable.h>

enum { TRIALS = 2000, CELLS = 4 };

static const char *awkward_text(GRand *random) {
    static const char *const PIECES[] = {"a", "7", " ",   ",",  ";",    "\"", "'",  "\\",
                                         "=", "-", "+",   "@",  "\n",   "\r", "\t", "(",
                                         ")", "é", "<b>", "or", "\001", "|"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 6); count > 0; count--)
        g_string_append(text, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
    return intern(text->str);
}

static void test_ids(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Values) values = values_new();
        const char *names[] = {intern("n"), intern("android"), intern("notch")}, *texts[3];
        for (int i = 0; i < 3; i++)
            values_set(values, names[i], texts[i] = awkward_text(random));
        CaseKey key = case_key_new("suite", values, names_parse("n"));
        g_autoptr(Values) parsed = values_parse(key.id, NULL);
        g_autoptr(Filter) filter = filter_parse(key.id, NULL);
        for (int i = 0; i < 3; i++)
            g_assert_cmpstr(values_get(parsed, names[i]), ==, texts[i]);
        g_assert_nonnull(filter);
        g_assert_true(filter_matches(filter, "suite", values));
        values_set(values, names[trial % 3], intern("other"));
        g_assert_false(filter_matches(filter, "suite", values));
    }
}

static bool collect(const CsvRow *row, void *cells, GError **error G_GNUC_UNUSED) {
    for (guint i = 0; i < row->count; i++)
        g_ptr_array_add(cells, (char *)intern(row->cells[i]));
    return true;
}

static void test_csv(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    for (int i = 0; i < TRIALS * CELLS; i++) {
        const char *cell = i % CELLS == 0                   ? intern("row")
                           : g_rand_int_range(random, 0, 8) ? awkward_text(random)
                                                            : NULL;
        size_t start = text->len;
        g_ptr_array_add(written, (char *)cell);
        csv_append_cell(text, cell);
        g_assert_null(strchr("=@", text->str[start + (text->str[start] == '"')]));
        if (i % CELLS == CELLS - 1)
            csv_end_row(text);
    }
    const char *path = path_join(intern_take(g_dir_make_tmp(NULL, NULL)), "cells.csv");
    g_assert_true(folder_make(path_folder(path), NULL) && file_write(path, text->str, -1, NULL) &&
                  csv_read(path, collect, read, NULL));
    path_remove(path_folder(path));
    g_assert_cmpmem(read->pdata, read->len * sizeof(void *), written->pdata,
                    written->len * sizeof(void *));
}

static void test_damaged_code(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GBytes) whole = file_read("/bin/true", NULL);
    gsize size = g_bytes_get_size(whole);
    for (int trial = 0; trial < 300; trial++) {
        guint8 *data = g_memdup2(g_bytes_get_data(whole, NULL), size);
        // The section headers are at the end.
        for (int i = 0; i < 20; i++)
            data[size - 1 - (gsize)g_rand_int_range(random, 0, 2000)] = (guint8)g_rand_int(random);
        g_autoptr(GBytes) damaged =
            g_bytes_new_take(data, size - (trial % 10 == 0 ? (gsize)trial + 1 : 0));
        g_autoptr(GHashTable) resources = resources_read(damaged);
        code_is_self_contained(damaged);
        g_assert_cmpuint(strlen(code_digest(damaged)), ==, 32);
        g_assert_cmpuint(g_hash_table_size(resources), ==, 0);
    }
}

// Every f16 survives, and the midpoint between two goes to the even one.
static void test_halves(void) {
    for (unsigned bits = 0; bits < 0x7bff; bits++) {
        double exact =
            bits < 0x400 ? ldexp(bits, -24) : ldexp(0x400 | (bits & 0x3ff), (int)(bits >> 10) - 25);
        g_assert_cmpfloat(ps_from_f16(bits), ==, exact);
        g_assert_cmpuint(ps_to_f16((float)-exact), ==, bits | 0x8000);
        g_assert_cmpuint(ps_to_f16((ps_from_f16(bits) + ps_from_f16(bits + 1)) / 2), ==,
                         bits + (bits & 1));
    }
    g_assert_true(isinf(ps_from_f16(ps_to_f16(70000))) && isnan(ps_from_f16(ps_to_f16(NAN))) &&
                  isnan(ps_from_f16(0xffff)));
    g_assert_cmpfloat(ps_from_bf16(ps_to_bf16(1.00390625F)), ==, 1);
    g_assert_cmpfloat(ps_from_bf16(ps_to_bf16(1.01171875F)), ==, 1.015625);
}

static void test_bytes(void) {
    for (int is_fnuz = 0; is_fnuz < 2; is_fnuz++) {
        for (unsigned bits = 1; bits < 0x7e; bits++) {
            double exact =
                ldexp(bits < 8 ? bits : 8 | (bits & 7), (int)MAX(bits >> 3, 1) - 10 - is_fnuz);
            g_assert_cmpfloat(ps_from_fp8(bits, is_fnuz), ==, exact);
            g_assert_cmpuint(ps_to_fp8((float)-exact, is_fnuz), ==, bits | 0x80);
            g_assert_cmpuint(
                ps_to_fp8((ps_from_fp8(bits, is_fnuz) + ps_from_fp8(bits + 1, is_fnuz)) / 2,
                          is_fnuz),
                ==, bits + (bits & 1));
        }
        g_assert_cmpfloat(ps_from_fp8(ps_to_fp8(1e9F, is_fnuz), is_fnuz), ==, is_fnuz ? 240 : 448);
        g_assert_true(isnan(ps_from_fp8(ps_to_fp8(NAN, is_fnuz), is_fnuz)));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ids", test_ids);
    g_test_add_func("/csv", test_csv);
    g_test_add_func("/damaged-code", test_damaged_code);
    g_test_add_func("/halves", test_halves);
    g_test_add_func("/bytes", test_bytes);
    return g_test_run();
}
