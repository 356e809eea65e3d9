// A tracefs instance of our own: its buffers and settings are apart from any other tracer's.
#pragma once

#include "base/failure.h"
#include "base/io.h"
#include "sampler/proc_root.h"

// The only trigger file that we write.
#define RSS_STAT_TRIGGER "events/kmem/rss_stat/trigger"

#define INSTANCE_INIT                                                                              \
    {                                                                                              \
        .root = -1, .instances = -1, .folder = -1, .free_buffer = -1                               \
    }

struct instance {
    int root; // of tracefs
    int instances;
    int folder;      // locked, which tells other recorders that it is in use
    int free_buffer; // the kernel stops tracing when this closes, however we end
    int32_t pid;     // ours, as ftrace knows it
    char name[32];   // empty until it exists
};

// Makes it, with tracing off, and removes any that a killed recorder left.
MUST_CHECK int instance_open(struct instance *instance, const char *sys_root,
                             const struct proc_root *root, const char *proc_path,
                             struct failure *failure);

// Removes it. None of its files may still be open.
void instance_done(struct instance *instance);

bool instance_remove_trigger(int folder);
bool instance_has(const struct instance *instance, const char *path);
MUST_CHECK int instance_write(const struct instance *instance, const char *path, const char *text);
