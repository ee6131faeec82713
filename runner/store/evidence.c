#include "store/evidence.h"

#include "base/fields.h"
#include "base/files.h"
#include "store/csv.h"

void samples_append(GString *rows, const Measurement *measurement) {
    const Series *series = measurement->series;
    const char *cells[] = {measurement->key.suite, measurement->key.id,
                           STAGE_NAMES[measurement->stage], SIDE_NAMES[measurement->side]};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        csv_append_cell(rows, cells[i]);
    for (int i = 0; i < series->launch_count; i++)
        g_string_append_c(g_string_append(rows, g_ascii_formatd((char[G_ASCII_DTOSTR_BUF_SIZE]){0},
                                                                G_ASCII_DTOSTR_BUF_SIZE, "%.1f",
                                                                series->launches[i])),
                          ' ');
    csv_end_row(rows);
}

const char *evidence_add_log(const char *folder, const char *log, GError **error) {
    const char *name = intern_printf("logs/%.12s.log", digest_text(log)),
               *path = path_join(folder, name);
    return path_exists(path) ||
                   (folder_make(path_folder(path), error) && file_write(path, log, -1, error))
               ? name
               : NULL;
}

typedef struct {
    GPtrArray *keys, *sides;
} Wanted;

static bool take_samples(const CsvRow *row, void *context, GError **error G_GNUC_UNUSED) {
    const Wanted *wanted = context;
    if (row->count < 5 || !row->cells[4] || g_strcmp0(row->cells[2], STAGE_NAMES[STAGE_FIRST]) != 0)
        return true;
    int side = choice_index(SIDE_NAMES, row->cells[3]);
    FOR_EACH (CaseKey, key, wanted->keys) {
        if (side < 0 || side >= SIDE_COUNT || g_strcmp0(key->id, row->cells[1]) != 0 ||
            g_strcmp0(key->suite, row->cells[0]) != 0)
            continue;
        GArray *samples = g_array_set_size(wanted->sides->pdata[2 * key_index + side], 0);
        char *end;
        for (const char *at = row->cells[4];; at = end) {
            double ns = g_ascii_strtod(at, &end);
            if (end == at)
                break;
            g_array_append_val(samples, ns);
        }
    }
    return true;
}

GPtrArray *samples_read(const char *folder, GPtrArray *keys) {
    GPtrArray *sides = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (sides->len < 2 * keys->len)
        g_ptr_array_add(sides, g_array_new(false, false, sizeof(double)));
    if (keys->len)
        csv_read(path_join(folder, "samples.csv"), take_samples, &(Wanted){keys, sides}, NULL);
    return sides;
}
