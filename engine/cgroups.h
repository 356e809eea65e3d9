// A frame's cgroup files, of either version, to each cgroup's metrics.
#pragma once

#include "base/failure.h"
#include "base/idmap.h"
#include "engine/sink.h"

// Starts zeroed.
struct cgroups {
    struct idmap states;  // by number
    struct idmap retired; // those that went in this frame
    bool is_touched;
    LIST(const struct cgroup *) gone;
    LIST(const struct cgroup *) changed;
    LIST(const struct cgroup *) all;
};

void cgroups_done(struct cgroups *cgroups);

MUST_CHECK int cgroups_file(struct cgroups *cgroups, const struct file_id *id, struct slice bytes,
                            struct failure *failure, struct parse_error *error);
void cgroups_note(struct cgroups *cgroups, const struct frame_note *note,
                  const struct manifest *manifest);

// The changes last until cgroups_end_frame, which also follows a frame that is given up.
MUST_CHECK int cgroups_commit(struct cgroups *cgroups, const struct frame *frame,
                              const struct manifest *manifest, struct cgroup_changes *changes);
void cgroups_end_frame(struct cgroups *cgroups);

// Tells of the cgroups that systemd-oomd has killed in the frame just committed.
MUST_CHECK int cgroups_tell_kills(const struct cgroups *cgroups, const struct frame *frame,
                                  const struct sink *sink);
