#include "engine/kill.h"

const struct killer_info killer_table[KILL_KIND_COUNT] = {
    [KILL_OOM] = {"oom", "the kernel's OOM killer"},
    [KILL_LOW_MEMORY] = {"low_memory", "the low memory killer"},
    [KILL_OOMD] = {"oomd", "systemd-oomd"},
    [KILL_EARLYOOM] = {"earlyoom", "earlyoom"},
    [KILL_SIGNAL] = {"signal", "a signal"},
};

const char *const kill_source_words[KILL_SOURCE_COUNT] = {
    [KILL_SOURCE_FTRACE] = "ftrace",         [KILL_SOURCE_MARKER] = "marker",
    [KILL_SOURCE_KERNEL_LOG] = "kernel_log", [KILL_SOURCE_USER_LOG] = "log",
    [KILL_SOURCE_ATTRIBUTE] = "attribute",   [KILL_SOURCE_WAIT_STATUS] = "wait_status",
};
