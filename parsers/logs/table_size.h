// Sizes as ps and top print them.
#pragma once

#include "parsers/cursor.h"

// 1234, 12.5m, 1,2G or 968K. A bare number counts in `unit_kb`.
/*@ requires sound(*c);
    assigns c->at, *kb;
    ensures stepped(\old(*c), *c, \result); */
bool table_size_scan(struct cursor *c, uint64_t unit_kb, uint64_t *kb);
