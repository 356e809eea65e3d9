// The order and times of /proc roots. A container's uptime can stand still, or start again.
#pragma once

#include "import/roots.h"

// Sorts the roots by time. Where uptime is shown to be wrong, it warns and corrects their times.
MUST_CHECK int roots_put_in_order(struct import *import, struct roots *roots);
