// Which processes a selection has let into the recording, learnt from the files that pass.
#pragma once

#include "base/idmap.h"
#include "sampler/sampler.h"
#include "sampler/sources/source_frame.h"

struct recorded_process {
    uint64_t seen_in;     // the serial of the last frame that had its files
    bool is_selected;     // not just mentioned by an ftrace event
    uint64_t left_in;     // the count of samples when it was found gone; 0 if it has not
    struct buffer cgroup; // its path, from its arrival until it has been followed
};

// Starts zeroed, but for the first two.
struct recorded {
    const struct selection *selection;
    const struct proc_root *root;
    struct idmap processes;
    uint64_t samples;
};

bool recorded_is_everything(const struct recorded *recorded);
void recorded_done(struct recorded *recorded);
void recorded_see_file(struct recorded *recorded, const struct file_id *id, struct slice bytes,
                       struct source_frame *frame);
void recorded_see_sample(struct recorded *recorded, const struct frame *sample, uint64_t serial);

// Asks /proc whether a process that no sample has seen descends from a recorded one.
void recorded_look_up(struct recorded *recorded, int32_t pid, struct source_frame *frame);

// For a process as the kernel's log names it. It counts until shortly after its end. What is
// unknown is 0 or empty.
bool recorded_has(const struct recorded *recorded, int32_t pid, struct slice name,
                  struct slice cgroup);
