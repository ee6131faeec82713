#include "report/page/details.h"

#include "base/files.h"
#include "base/text.h"
#include "code/disassembly.h"
#include "model/program.h"
#include "report/groups.h"
#include "report/page/page.h"
#include "report/wording.h"
#include "store/evidence.h"
#include "store/kernels.h"
#include "suite/facts.h"

enum { MOST_REGRESSIONS = 16, MOST_OTHERS = 4, MOST_DIFF_LINES = 400, MOST_DOTS = 150 };

// The work on one pair of code files, which many cases may share.
typedef struct {
    const char *paths[2], *arch;
    const char *instructions[2], *failure;
    char *diff;
} CodePair;

typedef struct {
    const Comparison *comparison;
    const Result *result;
    Kernel kernels[2];
    CodePair *code; // NULL unless both kernels are in the run
    int figure;     // -1 for none
} Detail;

struct Details {
    const Run *run;
    GPtrArray *all;    // Detail
    GHashTable *pairs; // CodePair, by its digests
    GThreadPool *threads;
};

const char *case_anchor(const char *kind, const CaseKey *key) {
    return intern_printf("%s-%.12s", kind,
                         digest_text(intern_printf("%s %s", key->suite, key->id)));
}

static void compare_code(void *data, void *context G_GNUC_UNUSED) {
    CodePair *pair = data;
    g_autoptr(GError) error = NULL;
    disassemble_ahead(pair->paths[0], pair->arch);
    const char *after = disassemble(pair->paths[1], pair->arch, &error);
    const char *before = after ? disassemble(pair->paths[0], pair->arch, &error) : NULL;
    if (before) {
        pair->instructions[0] = matrix_instructions_in(before);
        pair->instructions[1] = matrix_instructions_in(after);
        pair->diff = listing_diff(before, after, &error);
    }
    pair->failure = error ? intern(error->message) : NULL;
}

static void pair_free(void *pair) {
    g_free(((CodePair *)pair)->diff);
    g_free(pair);
}

// Code that only calls a library says nothing of a change.
static bool is_own_code(const Kernel *kernel) {
    return kernel->path && !kernel->program->libraries;
}

static bool both_kernels(const Run *run, const Comparison *comparison, const Result *result,
                         Kernel kernels[2]) {
    return kernels_get(run->folder, comparison->base_kernel, &kernels[0], NULL) &&
           kernels_get(run->folder, result->kernel, &kernels[1], NULL) &&
           is_own_code(&kernels[0]) && is_own_code(&kernels[1]);
}

static void take(Details *details, const Summary *summary, const Comparison *comparison) {
    const Run *run = summary->run;
    Detail *detail = g_memdup2(
        &(Detail){comparison, g_hash_table_lookup(summary->results, comparison), .figure = -1},
        sizeof(Detail));
    g_ptr_array_add(details->all, detail);
    if (!both_kernels(run, comparison, detail->result, detail->kernels))
        return;
    char *key =
        (char *)intern_printf("%s %s", detail->kernels[0].digest, detail->kernels[1].digest);
    detail->code = g_hash_table_lookup(details->pairs, key);
    if (detail->code)
        return;
    detail->code = g_memdup2(&(CodePair){{detail->kernels[0].path, detail->kernels[1].path},
                                         run_environment(run, detail->result->environment)->arch},
                             sizeof(CodePair));
    g_hash_table_insert(details->pairs, key, detail->code);
    g_thread_pool_push(details->threads, detail->code, NULL);
}

void details_look_ahead(const Run *run) {
    g_autoptr(Summary) summary = summary_new(run);
    FOR_EACH (Comparison, each, summary->regressions) {
        const Result *result = g_hash_table_lookup(summary->results, each);
        Kernel kernels[2];
        if (each_index < MOST_REGRESSIONS && result && both_kernels(run, each, result, kernels)) {
            const char *arch = run_environment(run, result->environment)->arch;
            disassemble_ahead(kernels[0].path, arch);
            disassemble_ahead(kernels[1].path, arch);
        }
    }
}

static void add_samples_figure(Detail *detail, Gnuplot *gnuplot, GArray *const sides[2]) {
    if (!sides[0]->len || !sides[1]->len)
        return;
    detail->figure = (int)gnuplot_figure_count(gnuplot);
    GString *script = g_string_append(gnuplot_figure(gnuplot, 960, 150), "$samples << END\n");
    for (int side = 0; side < 2; side++)
        for (guint i = 0, stride = 1 + sides[side]->len / MOST_DOTS; i < sides[side]->len;
             i += stride)
            g_string_append_printf(script, "%g %d %g\n",
                                   g_array_index(sides[side], double, i) / 1e3, side,
                                   fmod(i * 0.618, 1) / 2 - 0.25);
    g_string_append_printf(script, "END\n%s", resource_text("reports/samples.gp"));
}

Details *details_new(const Summary *summary, Gnuplot *gnuplot) {
    Details *details =
        g_memdup2(&(Details){summary->run, g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new_full(NULL, NULL, NULL, pair_free),
                             g_thread_pool_new(compare_code, NULL, (gint)g_get_num_processors(),
                                               false, NULL)},
                  sizeof(Details));
    GPtrArray *lists[] = {summary->regressions, summary->improvements, summary->rebuilt};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        guint limit = details->all->len + (i == 1 ? MOST_OTHERS : MOST_REGRESSIONS);
        FOR_EACH (Comparison, each, lists[i])
            if (details->all->len < limit && g_hash_table_contains(summary->results, each))
                take(details, summary, each);
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    FOR_EACH (Detail, detail, details->all)
        g_ptr_array_add(keys, (CaseKey *)&detail->comparison->key);
    g_autoptr(GPtrArray) samples = samples_read(summary->run->folder, keys);
    FOR_EACH (Detail, detail, details->all)
        add_samples_figure(detail, gnuplot,
                           (GArray *const *)samples->pdata + 2 * (size_t)detail_index);
    return details;
}

void details_free(Details *details) {
    if (details->threads)
        g_thread_pool_free(details->threads, true, true);
    g_ptr_array_unref(details->all);
    g_hash_table_unref(details->pairs);
    g_free(details);
}

bool details_has(const Details *details, const Comparison *comparison) {
    FOR_EACH (Detail, detail, details->all)
        if (detail->comparison == comparison)
            return true;
    return false;
}

static void add_row(GString *page, const char *name, const char *before, const char *after) {
    bool differs = g_strcmp0(before, after) != 0;
    if ((before && *before) || (after && *after))
        markup(page, "<tr class=\"%s\"><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
               differs ? "differs" : "", name, before, after, differs ? "changed" : "");
}

static void add_config_rows(GString *page, const Run *run, const Comparison *comparison) {
    g_autoptr(Values) own = values_parse(comparison->key.id, NULL);
    g_autoptr(Values) before = values_with_fields(run, &comparison->key, comparison->base_config);
    g_autoptr(Values) after = values_with_fields(run, &comparison->key, comparison->new_config);
    add_row(page, "Config", comparison->base_config, comparison->new_config);
    for (guint i = 0; i < after->len; i++)
        if (!values_get(own, values_at(after, i)->name))
            add_row(page, values_at(after, i)->name, values_get(before, values_at(after, i)->name),
                    values_at(after, i)->text);
}

// Of the first launch, which does the main work.
static const char *launch_shape(const Kernel *kernel, double *threads) {
    const LaunchShape *first = kernel->program ? &kernel->program->steps->shape : NULL;
    *threads = first ? (double)first->block[0] * first->block[1] * first->block[2] : 0;
    return *threads > 1
               ? intern_printf("%.0f blocks of %.0f threads",
                               (double)first->grid[0] * first->grid[1] * first->grid[2], *threads)
               : NULL;
}

static void add_resource_rows(GString *page, const Run *run, const Detail *detail) {
    const Comparison *old = detail->comparison;
    const Result *fresh = detail->result;
    const char *arch = run_environment(run, fresh->environment)->arch;
    double threads[2];
    add_row(page, "Launch", launch_shape(&detail->kernels[0], &threads[0]),
            launch_shape(&detail->kernels[1], &threads[1]));
    add_row(page, "Registers", words_number(old->base_registers), words_number(fresh->registers));
    add_row(page, "Spilled bytes", words_number(old->base_spill_bytes),
            words_number(fresh->spill_bytes));
    add_row(page, "Shared bytes", words_number(old->base_shared_bytes),
            words_number(fresh->shared_bytes));
    add_row(
        page, "Occupancy",
        words_percent(occupancy_pct(arch, old->base_registers, old->base_shared_bytes, threads[0])),
        words_percent(occupancy_pct(arch, fresh->registers, fresh->shared_bytes, threads[1])));
    if (detail->code)
        add_row(page, "Matrix instructions", detail->code->instructions[0],
                detail->code->instructions[1]);
}

static void add_diff(GString *page, const CodePair *code) {
    if (!code || !code->diff || !*code->diff) {
        markup(page, "<p>%s</p>\n",
               !code ? "The two kernels are not both in this folder, so there is no disassembly."
               : code->diff ? "The instructions are the same."
                            : code->failure);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(code->diff, "\n", -1);
    guint count = g_strv_length(lines);
    g_string_append(page,
                    "<p>The disassembly, without addresses and registers' numbers:</p>\n<pre>");
    for (guint i = 0; i < MIN(count, MOST_DIFF_LINES); i++)
        markup(page,
               *lines[i] == '+'   ? "<ins>%s</ins>\n"
               : *lines[i] == '-' ? "<del>%s</del>\n"
                                  : "%s\n",
               lines[i]);
    if (count > MOST_DIFF_LINES)
        g_string_append_printf(page, "… and %u more lines", count - MOST_DIFF_LINES);
    g_string_append(page, "</pre>\n");
}

// The run's own command, for this case alone, without what would store, resume or share it out.
static const char *reproducing_command(const Run *run, const CaseKey *key) {
    g_auto(GStrv) words = NULL;
    if (!run->command || !g_shell_parse_argv(run->command, NULL, &words, NULL) || !words[1] ||
        !g_strv_contains(TEXTS("run", "compare"), words[1]))
        return NULL;
    g_autoptr(GString) command = g_string_new("perfsweep");
    for (char **word = words + 1; *word; word++) {
        const char *name = intern_until(*word, "=");
        bool has_value = g_strv_contains(
            TEXTS("--out", "--filter", "--reason", "--shard", "--slurm", "--sbatch"), name);
        if (!has_value && !g_strv_contains(TEXTS("--accept", "--resume"), name))
            g_string_append_printf(command, " %s", text_shell_word(*word));
        word += has_value && !strchr(*word, '=') && word[1];
    }
    g_autoptr(Values) values = values_parse(key->id, NULL);
    // Both sides of --across must stay.
    for (guint i = values->len; run->versus == VERSUS_AXIS && i-- > 0;)
        if (g_str_has_prefix(run_suite(run, key->suite)->base,
                             intern_printf("%s=", values_at(values, i)->name)))
            g_array_remove_index(values, i);
    values_set(values, intern("suite"), key->suite);
    g_autoptr(GString) filter = g_string_new(NULL);
    values_format(values, filter);
    return intern_printf("%s --filter %s", command->str, text_shell_word(filter->str));
}

void details_add(Details *details, GString *page, GPtrArray *figures) {
    const Run *run = details->run;
    g_thread_pool_free(g_steal_pointer(&details->threads), false, true);
    if (details->all->len)
        g_string_append(page, "<h2>Why: the largest changes</h2>\n");
    FOR_EACH (Detail, detail, details->all) {
        const Comparison *each = detail->comparison;
        markup(page, "<details id=\"%s\"%s><summary><b>%s</b> <code>%s</code></summary>\n",
               case_anchor("why", &each->key), detail_index ? "" : " open",
               isnan(each->change_pct) ? each->note : words_change(each->change_pct),
               words_case(run, &each->key));
        if (figures && detail->figure >= 0)
            g_string_append_printf(page, "<figure><div class=\"scroll\">%s</div></figure>\n",
                                   (char *)figures->pdata[detail->figure]);
        table_open(page, NULL, HEADERS("", "Before", "After", ""));
        add_row(page, "Time", text_duration(each->base.ns), text_duration(each->new_ns));
        add_resource_rows(page, run, detail);
        add_config_rows(page, run, each);
        table_close(page, 0, NULL);
        add_diff(page, detail->code);
        const char *command = reproducing_command(run, &each->key);
        markup(page,
               command ? "<p>To reproduce it:</p>\n<pre class=\"command\">%s</pre>\n</details>\n"
                       : "</details>\n",
               command);
    }
}
