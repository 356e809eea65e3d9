// The namespaces in which COMMAND runs.
#pragma once

#include "base/failure.h"

#include <stdint.h>

#define EXTRACT_ADVICE "'proctape extract --at' writes the same files to a folder"

// From here on our mounts are private, and the next child is the init of a new PID namespace, on a
// machine that has been up for `uptime_ns`.
MUST_CHECK int namespaces_enter(uint64_t uptime_ns, struct failure *failure);
