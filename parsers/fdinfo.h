// /proc/PID/fdinfo/FD, as far as it tells of GPU memory.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

enum fdinfo_kind {
    FDINFO_OTHER,
    FDINFO_DRM,
    FDINFO_DMABUF
};

struct proc_fdinfo {
    enum fdinfo_kind kind;
    struct slice device; // drm-pdev, else drm-driver; a dma-buf's exporter
    bool has_id;
    uint64_t id; // drm-client-id; a dma-buf's inode
    bool has_total;
    uint64_t total_bytes; // over all regions: drm-total-*, else drm-memory-*; a dma-buf's size
    bool has_resident;
    uint64_t resident_bytes; // over all regions: drm-resident-*, else drm-memory-*
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int fdinfo_parse(struct slice input, struct proc_fdinfo *out, struct parse_error *error);
