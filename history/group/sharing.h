// Which of a process's pages others have too. PSS says so where it was recorded. Elsewhere it is
// estimated from who forked whom, and docs/groups.md says how.
#pragma once

#include "history/process.h"

// For a process that was just seen for the first time. The parent may be NULL. Its own usage may
// change by this.
void sharing_inherit(struct process_history *process, const struct process *now,
                     struct process_history *parent, const struct process *parent_now);

// `page_bytes` is the size of what one fault copies.
struct usage sharing_usage(struct process_history *process, const struct process *now,
                           uint64_t page_bytes);
