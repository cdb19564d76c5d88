/* Draws one page of a chart: some of its panels, with some of its locks in colour. */
#pragma once
#include "output/plot/chart_content.h"

struct figure chart_page_draw(const struct chart_page *content);
