// The name that people know a cgroup by, where its path gives one.
#pragma once

#include "base/buffer.h"

// Appends "docker container 3f2a9c1b77de", "pod 8d1c2f3e", "nginx.service" or the like. Nothing if
// the path says no more than itself.
MUST_CHECK int cgroup_label_append(struct buffer *label, struct slice path);
