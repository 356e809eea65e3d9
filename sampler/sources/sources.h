// What a recording holds beside /proc: cgroups, the kernel's reports of kills, tmpfs use, the size
// of open files, and COMMAND's outcome. It stands between the sampler and the next consumer, and
// adds its files and notes to each sample as that is committed.
#pragma once

#include "parsers/measured.h"
#include "sampler/sampler.h"

#define KERNEL_LOG_DEVICE "/dev/kmsg"

struct sources_options {
    const char *kernel_log;   // the device, or a file of its records; NULL for none
    bool kernel_log_is_given; // so it is read even beside a plain folder, and must be there
    const char *killer_log;   // of earlyoom, systemd-oomd or lmkd; NULL for none
    bool sys_root_is_given;   // so the cgroups are under it, wherever else they are mounted
};

struct sources;

struct sources *sources_new(struct frame_consumer next);
void sources_free(struct sources *sources); // before the sampler
struct frame_consumer sources_consumer(struct sources *sources);

// Says in the manifest what can be read. Everything passed outlives the sources.
MUST_CHECK int sources_open(struct sources *sources, const struct sources_options *options,
                            const struct sampler_options *sampler_options, struct sampler *sampler,
                            struct manifest *manifest, struct failure *failure);

// Readable when a kill may have happened, and then sources_wake is due. -1 if it never is.
int sources_poll_fd(const struct sources *sources);

// Each may begin an extra frame. It then gives 1, and the caller is to commit that.
MUST_CHECK int sources_wake(struct sources *sources);
MUST_CHECK int sources_conclude(struct sources *sources,
                                const struct wait_outcome *command); // NULL for none

bool sources_passed_cgroup_limit(const struct sources *sources);
bool sources_passed_mount_limit(const struct sources *sources);
