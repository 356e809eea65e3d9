// What input.c opens and input_play.c plays.
#pragma once

#include "snapshot/read/reader.h"

struct inputs {
    struct read_context reading;
    struct byte_count bytes;
    struct spool spool;
    struct reader reader;
    const struct opened_input *first_foreign;
    size_t count;
    struct opened_input list[];
};
