#include "frame/frame.h"

const char *const gap_cause_names[GAP_CAUSE_COUNT] = {
    [GAP_UNKNOWN] = "unknown",
    [GAP_STARVED] = "starved",
    [GAP_STOPPED] = "stopped",
    [GAP_SUSPENDED] = "suspended",
    [GAP_SLOW_SAMPLE] = "slow_sample",
    [GAP_SLOW_OUTPUT] = "slow_output",
    [GAP_DISK_FULL] = "disk_full",
    [GAP_NO_RESOURCES] = "no_resources",
    [GAP_THROTTLE_REMOVED] = "throttle_removed",
    [GAP_RESTART] = "restart",
    [GAP_REBOOT] = "reboot",
    [GAP_MISSING_FRAMES] = "missing_frames",
};
