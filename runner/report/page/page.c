#include "report/page/page.h"

#include "base/files.h"

GString *page_open(const char *title, const char *assets) {
    GString *page = g_string_new(NULL);
    markup(page,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, "
           "initial-scale=1\">\n<title>%s</title>\n",
           title);
    if (assets)
        markup(page, "<link rel=\"stylesheet\" href=\"%sstyle.css\">\n", assets);
    else
        g_string_append_printf(page, "<style>\n%s</style>\n", resource_text("reports/style.css"));
    return g_string_append(page, "</head>\n<body>\n");
}

GString *page_close(GString *page, const char *assets) {
    if (assets)
        markup(page, "<script src=\"%spage.js\"></script>\n", assets);
    else
        g_string_append_printf(page, "<script>\n%s</script>\n", resource_text("reports/page.js"));
    return g_string_append(page, "</body>\n</html>\n");
}

bool page_write_assets(const char *folder, GError **error) {
    return folder_make(folder, error) &&
           file_write(path_join(folder, "style.css"), resource_text("reports/style.css"), -1,
                      error) &&
           file_write(path_join(folder, "page.js"), resource_text("reports/page.js"), -1, error);
}

void table_open(GString *page, const char *title, const char *const *headers) {
    markup(page, title ? "<section>\n<h2>%s</h2>\n" : "<section>\n", title);
    g_string_append(page, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (; *headers; headers++)
        markup(page, **headers == ' ' ? "<th class=\"number\">%s</th>" : "<th>%s</th>",
               *headers + (**headers == ' '));
    g_string_append(page, "</tr></thead>\n<tbody>\n");
}

void table_close(GString *page, guint rows, const char *file) {
    g_string_append(page, "</tbody></table></div>\n");
    if (rows > MOST_TABLE_ROWS)
        markup(page, "<p>%s more rows are in <a href=\"%s\">%s</a>.</p>\n",
               intern_printf("%u", rows - MOST_TABLE_ROWS), file, file);
    g_string_append(page, "</section>\n");
}

void number_cell(GString *page, double value, const char *text) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    markup(page, "<td class=\"number\" data-value=\"%s\">%s</td>",
           isfinite(value) ? g_ascii_formatd(digits, sizeof digits, "%.6g", value) : "", text);
}
