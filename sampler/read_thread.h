// A thread that reads one file at a time, so that a read which blocks can be left behind.
#pragma once

#include "base/buffer.h"
#include "frame/file_id.h"

#define READ_SWAPPED 1 // not read, since that would have brought pages back from swap

struct read_request {
    enum file_kind kind;
    int fd;
    int pagemap_fd; // unless it is -1, the file is read only if none of these pages is in swap
    uint64_t first_page;
    uint64_t page_count;
};

// Here and now. It closes the request's descriptors. Gives 0, READ_SWAPPED or a negative errno.
int read_request_serve(struct read_request request, struct buffer *bytes);

struct read_thread;

// NULL if the system refuses one, or if there are too many.
struct read_thread *read_thread_new(void);

// Never waits for a read: a thread that is still in one ends when that returns.
void read_thread_free(struct read_thread *thread);

void read_thread_start(struct read_thread *thread, struct read_request request);

// Whether the read is over, or will be within `patience_ns`.
bool read_thread_wait(struct read_thread *thread, uint64_t patience_ns);

// Whether it is asleep in the kernel, and not merely busy or waiting for a CPU.
bool read_thread_is_blocked(struct read_thread *thread);

// Once the read is over: its result, with its bytes and the time at which it ended.
int read_thread_take(struct read_thread *thread, struct buffer *bytes, uint64_t *ended_ns);
