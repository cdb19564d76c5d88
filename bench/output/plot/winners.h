/* Draws the lock that the answer names for each setting. */
#pragma once
#include "output/plot/chart_content.h"

void draw_winners(struct sweep_plot *plot, size_t locks_in_file);
