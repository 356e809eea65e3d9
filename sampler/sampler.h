// The running kernel, or any folder laid out as /proc, to the files and notes of frames.
#pragma once

#include "base/failure.h"
#include "frame/demand.h"
#include "frame/frame.h"
#include "sampler/proc_root.h"

// A process is recorded if any of these names it, or if none is given.
struct selection {
    const int32_t *pids;
    size_t pid_count;
    const char *const *names;
    size_t name_count;
    const char *const *cgroups;
    size_t cgroup_count;
    bool own_descendants;
};

// What to read is in the manifest; these say where and how.
struct sampler_options {
    const char *proc_root;
    const char *sys_root; // NULL for none
    struct selection selection;
    bool exact;
    bool light; // a sleeper is looked at only when the machine hints at a change
    uint64_t smaps_period_ns;
    uint64_t smaps_budget_ns; // in each period
};

struct sampler_stats {
    bool hides_processes; // /proc is mounted with hidepid
    bool lacks_time_in_state;
    bool matched_pss;
    bool matched_maps;
    uint64_t postponed_smaps;
    uint64_t failed_listings;
};

struct sampler;

// Everything passed outlives the sampler. Later errors are described in `failure` too.
MUST_CHECK int sampler_new(const struct sampler_options *options, const struct manifest *manifest,
                           struct frame_consumer consumer, struct failure *failure,
                           struct sampler **out);
void sampler_free(struct sampler *sampler);

const struct proc_root *sampler_root(const struct sampler *sampler);

// It holds none until held_allow is called on these. Other sources may count theirs in.
struct held_descriptors *sampler_held(struct sampler *sampler);

// Some process may have been moved: the next sample reads the cgroup of each.
void sampler_reread_cgroups(struct sampler *sampler);
// The cheaper way, while it is wanted: `pids` is the cgroup.procs of a cgroup that one has entered.
bool sampler_wants_members(const struct sampler *sampler);
void sampler_see_members(struct sampler *sampler, struct slice pids);

// A sample is sampler_list, which only finds the pids, then sampler_scan, which adds to the frame's
// notes.
#define SAMPLER_SHORTAGE 1 // of memory or open files: a key frame would lack most of its files
MUST_CHECK int sampler_list(struct sampler *sampler, bool for_key);
MUST_CHECK int sampler_scan(struct sampler *sampler, struct frame *frame);

// Fills an extra frame. Like sampler_scan, it sets the frame's notes, which last until the next
// call.
MUST_CHECK int sampler_serve(struct sampler *sampler, struct demands demands, struct frame *frame);

const struct sampler_stats *sampler_stats(const struct sampler *sampler);
