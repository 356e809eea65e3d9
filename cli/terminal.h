#pragma once

#include "report/screen.h"

// Colour if `fd` is a terminal that wants it. The width is $COLUMNS, else the terminal's.
struct text_format terminal_format(int fd);
