// A thread that reads files, so that a read which blocks can be left behind.
#pragma once

#include "base/buffer.h"
#include "frame/file_id.h"

#include <sched.h>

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

struct read_job {
    struct read_request request;
    int result; // as of read_request_serve
    struct buffer bytes;
    uint64_t ended_ns;
};

struct read_thread;

// NULL if the system refuses one, or if there are too many.
struct read_thread *read_thread_new(void);

// Never waits for a read: a thread that is still in one ends when that returns.
void read_thread_free(struct read_thread *thread);

// In real time, a thread that is woken goes to another CPU, which on a busy virtual machine may
// not be running. So while a stay lasts, the caller and the threads that it starts keep to one.
struct cpu_stay {
    bool is_held;
    cpu_set_t before;
    cpu_set_t only;
};

void cpu_stay_begin(struct cpu_stay *stay);
void cpu_stay_add(const struct cpu_stay *stay, struct read_thread *thread);
void cpu_stay_end(struct cpu_stay *stay);

// It does the jobs in order. They are its own until they are over or withdrawn.
void read_thread_start(struct read_thread *thread, struct read_job *jobs, size_t count);

// Whether all are over, or will be within `patience_ns`.
bool read_thread_wait(struct read_thread *thread, uint64_t patience_ns);

// Once it has begun a read: not merely busy or waiting for a CPU. Where we cannot tell, it may be.
bool read_thread_is_asleep(const struct read_thread *thread);

// Whether it is asleep, in the midst of a read. If so, its jobs are withdrawn:
// those before `*index` are over, those after it have not begun, and that one it goes on with.
bool read_thread_withdraw_if_blocked(struct read_thread *thread, size_t *index);

// Once the job that it went on with is over: its result, bytes and time.
void read_thread_take(struct read_thread *thread, struct read_job *job);
