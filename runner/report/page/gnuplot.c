#include "report/page/gnuplot.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "report/markup.h"

static const char STAND_IN[] = "QZ";

struct Gnuplot {
    GString *script;
    GPtrArray *texts;
    guint figures;
};

Gnuplot *gnuplot_new(void) {
    return g_memdup2(&(Gnuplot){g_string_new(NULL), g_ptr_array_new(), 0}, sizeof(Gnuplot));
}

void gnuplot_free(Gnuplot *gnuplot) {
    g_string_free(gnuplot->script, true);
    g_ptr_array_unref(gnuplot->texts);
    g_free(gnuplot);
}

GString *gnuplot_figure(Gnuplot *gnuplot, int width, int height) {
    gnuplot->figures++;
    g_string_append_printf(
        gnuplot->script,
        "reset\nset terminal svg size %d,%d dynamic noenhanced font 'sans-serif,12'\n%s", width,
        height, resource_text("reports/style.gp"));
    return gnuplot->script;
}

guint gnuplot_figure_count(const Gnuplot *gnuplot) {
    return gnuplot->figures;
}

const char *gnuplot_text(Gnuplot *gnuplot, const char *text, int longest) {
    text = text_printable(text);
    if (g_utf8_strlen(text, -1) > longest)
        text = intern_take(g_strconcat(
            intern_take(g_utf8_substring(text, 0, longest / 2)), "…",
            g_utf8_offset_to_pointer(text, g_utf8_strlen(text, -1) - (longest - 1) / 2), NULL));
    g_ptr_array_add(gnuplot->texts, (char *)text);
    g_autoptr(GString) stand_in = g_string_new(NULL);
    g_string_printf(stand_in, "%s%ux", STAND_IN, gnuplot->texts->len - 1);
    while ((glong)stand_in->len < g_utf8_strlen(text, -1))
        g_string_append_c(stand_in, 'x');
    return intern(stand_in->str);
}

static char *finish_figure(const Gnuplot *gnuplot, const char *start, const char *end,
                           guint number) {
    g_autoptr(GString) raw = g_string_new_len(start, end - start);
    // Ids must differ between the figures of a page, and black must follow the page's theme.
    g_string_replace(raw, "#gp", intern_printf("#f%ugp", number), 0);
    g_string_replace(raw, "id='g", intern_printf("id='f%ug", number), 0);
    g_string_replace(raw, "id='t", intern_printf("id='f%ut", number), 0);
    g_string_replace(raw, "id=\"g", intern_printf("id=\"f%ug", number), 0);
    g_string_replace(raw, "\"black\"", "\"currentColor\"", 0);
    g_string_replace(raw, "'black'", "'currentColor'", 0);
    g_string_replace(raw, "color=\"currentColor\"", "", 0);

    GString *svg = g_string_sized_new(raw->len);
    for (const char *at = raw->str; *at;) {
        // gnuplot's own titles would show as tool tips.
        const char *title = strstr(at, "<title>"), *stop = title ? title : at + strlen(at);
        for (const char *mark; (mark = g_strstr_len(at, stop - at, STAND_IN));) {
            char *after;
            guint64 index = g_ascii_strtoull(mark + strlen(STAND_IN), &after, 10);
            bool is_ours = *after == 'x' && index < gnuplot->texts->len;
            g_string_append_len(svg, at, (is_ours ? mark : after) - at);
            if (is_ours)
                markup(svg, "%s", gnuplot->texts->pdata[index]);
            at = after + (is_ours ? strspn(after, "x") : 0);
        }
        g_string_append_len(svg, at, stop - at);
        at = title && strstr(title, "</title>") ? strstr(title, "</title>") + strlen("</title>")
                                                : stop + strlen(stop);
    }
    return g_string_free(svg, false);
}

GPtrArray *gnuplot_draw(Gnuplot *gnuplot, GError **error) {
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func(g_free);
    if (!gnuplot->figures)
        return g_steal_pointer(&figures);
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (!program) {
        fail(error, "Plots need gnuplot. Install it (apt-get install gnuplot-nox), then run "
                    "the report again.");
        return NULL;
    }
    // From a pipe, gnuplot would read a byte at a time.
    g_autofree char *folder = g_dir_make_tmp("perfsweep-XXXXXX", error);
    if (!folder)
        return NULL;
    const char *script = path_join(folder, "plots.gp");
    g_autoptr(GError) complaint = NULL;
    g_autofree char *output =
        file_write(script, gnuplot->script->str, (gssize)gnuplot->script->len, &complaint)
            ? process_output(NULL, TEXTS(program, "--default-settings", script), &complaint)
            : NULL;
    path_remove(folder);
    for (const char *start = output, *end;
         start && (start = strstr(start, "<svg")) && (end = strstr(start, "</svg>")); start = end)
        g_ptr_array_add(figures,
                        finish_figure(gnuplot, start, end + strlen("</svg>"), figures->len));
    if (figures->len != gnuplot->figures) {
        fail(error, "gnuplot could not draw the plots: %s",
             complaint ? text_error_line(complaint->message) : "some are missing");
        return NULL;
    }
    return g_steal_pointer(&figures);
}

// gnuplot's own guess at the width of long labels is far too large.
const char *gnuplot_label(Gnuplot *gnuplot, const char *text, double *share) {
    enum { LABEL_CHARACTERS = 72 };
    const double margin_pixels = 20, character_pixels = 6.6;
    text = gnuplot_text(gnuplot, text, LABEL_CHARACTERS);
    *share = fmax(*share, (margin_pixels + character_pixels * (double)strlen(text)) / FIGURE_WIDTH);
    return text;
}
