// A script for archives, so that neither tar's checksums nor ours keep the fuzzer out.
//
// Each "@T PATH" line begins a member, which has the bytes up to the next '@' at the start of a
// line. T is one of:
//   f  a file        s  a file that gets our checksums       d  a folder
//   l  a symbolic link to its bytes       h  a hard link       n  no member, but the next archive
#pragma once

#include "base/buffer.h"

#define MOST_SCRIPTED_ARCHIVES 12

struct scripted_archives {
    size_t count;
    struct buffer bytes[MOST_SCRIPTED_ARCHIVES];
};

// They stand until the next call, which uses their room again.
const struct scripted_archives *archive_script_run(struct slice script);
