#include "engine/metrics.h"

#include <inttypes.h>
#include <stdio.h>

const struct metric_info metric_table[METRIC_COUNT] = {
    [METRIC_VIRT] = {"mem.virt", UNIT_BYTES, 2},
    [METRIC_RSS] = {"mem.rss", UNIT_BYTES, 3},
    [METRIC_RSS_ANON] = {"mem.rss.anon", UNIT_BYTES, 4},
    [METRIC_RSS_FILE] = {"mem.rss.file", UNIT_BYTES, 5},
    [METRIC_RSS_SHMEM] = {"mem.rss.shmem", UNIT_BYTES, 6},
    [METRIC_SWAP] = {"mem.swap", UNIT_BYTES, 7},
    [METRIC_LOCKED] = {"mem.locked", UNIT_BYTES, 8},
    [METRIC_RSS_WATERMARK] = {"mem.rss.watermark", UNIT_BYTES, 9},
    [METRIC_OOM_SCORE_ADJ] = {"oom_score_adj", UNIT_NONE, 10},
    [METRIC_USER_NS] = {"runtime.user_ns", UNIT_NS, 21},
    [METRIC_KERNEL_NS] = {"runtime.kernel_ns", UNIT_NS, 22},
    [METRIC_MINOR_FAULTS] = {"faults.minor", UNIT_COUNT, 0},
    [METRIC_MAJOR_FAULTS] = {"faults.major", UNIT_COUNT, 0},
    [METRIC_THREADS] = {"threads", UNIT_COUNT, 0},
    [METRIC_FDS] = {"fds", UNIT_COUNT, 0},
    [METRIC_OOM_SCORE] = {"oom_score", UNIT_NONE, 0},
    [METRIC_SMAPS_RSS] = {"mem.smaps.rss", UNIT_BYTES, 16},
    [METRIC_PSS] = {"mem.smaps.pss", UNIT_BYTES, 17},
    [METRIC_PSS_ANON] = {"mem.smaps.pss.anon", UNIT_BYTES, 18},
    [METRIC_PSS_FILE] = {"mem.smaps.pss.file", UNIT_BYTES, 19},
    [METRIC_PSS_SHMEM] = {"mem.smaps.pss.smem", UNIT_BYTES, 20}, // Perfetto's spelling
    [METRIC_SWAP_PSS] = {"mem.smaps.swap.pss", UNIT_BYTES, 23},
    [METRIC_SMAPS_SWAP] = {"mem.smaps.swap", UNIT_BYTES, 0},
    [METRIC_PRIVATE_CLEAN] = {"mem.smaps.private_clean", UNIT_BYTES, 0},
    [METRIC_PRIVATE_DIRTY] = {"mem.smaps.private_dirty", UNIT_BYTES, 0},
    [METRIC_SHARED_CLEAN] = {"mem.smaps.shared_clean", UNIT_BYTES, 0},
    [METRIC_SHARED_DIRTY] = {"mem.smaps.shared_dirty", UNIT_BYTES, 0},
    [METRIC_DRM_TOTAL] = {"mem.gpu.drm", UNIT_BYTES, 0},
    [METRIC_DRM_RESIDENT] = {"mem.gpu.drm.resident", UNIT_BYTES, 0},
    [METRIC_DMABUF] = {"mem.gpu.dmabuf", UNIT_BYTES, 0},
};

struct counter_name frequency_counter_name(uint32_t policy, uint32_t khz)
{
    struct counter_name name;
    snprintf(name.text, sizeof name.text, "time_in_state.cpu%" PRIu32 ".%" PRIu32, policy, khz);
    return name;
}
