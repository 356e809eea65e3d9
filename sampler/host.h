// Facts about the machine that we run on.
#pragma once

#include "frame/manifest.h"

uint64_t host_boottime_ns(void);
uint64_t host_monotonic_ns(void);
uint64_t host_realtime_ns(void);
uint64_t host_own_cpu_ns(void);

// Fills in the manifest's machine part. A root that is not `live` may come from anywhere, so only
// the units are then taken from this machine.
void host_describe(struct manifest *manifest, bool live);
