// One sink that feeds two. For more, tee a tee.
#pragma once

#include "engine/sink.h"

struct sink_tee {
    struct sink first;
    struct sink second;
};

// `tee` must outlive the result. A call that neither takes is NULL in it too.
struct sink sink_tee(struct sink_tee *tee);
