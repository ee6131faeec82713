// Draws many SVG figures with one gnuplot process.
//
// No text of a user's ever reaches gnuplot, which can run commands. A script holds a stand-in of
// the same length, and the text is put into the SVG afterwards, escaped.
#pragma once

#include "base/base.h"

enum { FIGURE_WIDTH = 960 };

typedef struct Gnuplot Gnuplot;

Gnuplot *gnuplot_new(void);
void gnuplot_free(Gnuplot *gnuplot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gnuplot, gnuplot_free)

// Starts a figure with the common style, and gives the script to append its commands to.
GString *gnuplot_figure(Gnuplot *gnuplot, int width, int height);
guint gnuplot_figure_count(const Gnuplot *gnuplot);

// The stand-in for a text, cut in the middle to `longest` characters. It needs no escaping.
const char *gnuplot_text(Gnuplot *gnuplot, const char *text, int longest);
// The same for a label at the left of a figure. `*share` grows to the part of the width that it
// needs.
const char *gnuplot_label(Gnuplot *gnuplot, const char *text, double *share);

// Each figure's <svg> element, in order.
GPtrArray *gnuplot_draw(Gnuplot *gnuplot, GError **error);
