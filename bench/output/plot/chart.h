/* A chart has panels, and in each a series for every lock. It is cut into pages of a few panels
 * and a few locks, with the other locks in grey, so that it stays legible however many there are.
 */
#pragma once
#include "output/plot/chart_content.h"

void series_add(struct series *series, double x, struct group cell, enum column column);
void chart_draw(struct sweep_plot *plot, const struct chart *chart);
