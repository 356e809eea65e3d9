// Draws `proctape top`, for the terminal and for --batch alike.
#pragma once

#include "report/top/canvas.h"
#include "report/top/top.h"

// Scrolls so that the chosen line is in view. With SIZE_MAX lines, the canvas gets every row.
MUST_CHECK int top_draw(struct top *top, struct canvas *canvas);

// The parts that have files of their own.
void top_draw_heading(const struct top *top, struct canvas *canvas);
MUST_CHECK int top_draw_table(struct top *top, struct canvas *canvas, size_t lines);
