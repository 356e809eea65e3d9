// A consumer that ignores everything but the commit of each frame.
#pragma once

#include "frame/frame.h"

struct frame_consumer frame_consumer_of_commits(int (*commit)(void *, const struct frame *),
                                                void *context);
