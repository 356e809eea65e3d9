#include "sampler/read_thread.h"

#include "base/io.h"
#include "parsers/stat.h"
#include "sampler/host.h"
#include "sampler/proc_root.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MOST_THREADS 256
#define STACK_BYTES (256 * KIB)
#define MOST_KEPT_BYTES (64 * KIB)
#define PAGEMAP_SWAPPED BIT(62)

struct read_thread {
    pthread_t id;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_busy;
    bool is_reading; // `job` is then the thread's alone
    bool is_dismissed;
    char folder[32]; // its own under /proc

    struct read_job *jobs; // NULL once they are withdrawn
    size_t count;
    size_t index;
    struct read_job job;
};

static atomic_int thread_count;

static bool has_swapped_page(const struct read_request *request)
{
    uint64_t entries[64];
    for (uint64_t done = 0; done < request->page_count; done += COUNT_OF(entries)) {
        size_t count = (size_t)MIN(request->page_count - done, COUNT_OF(entries));
        ssize_t size = pread(request->pagemap_fd, entries, count * sizeof entries[0],
                             (off_t)((request->first_page + done) * sizeof entries[0]));
        if (size <= 0)
            return false;
        for (size_t i = 0; i < (size_t)size / sizeof entries[0]; i++)
            if (entries[i] & PAGEMAP_SWAPPED)
                return true;
    }
    return false;
}

int read_request_serve(struct read_request request, struct buffer *bytes)
{
    int result = request.pagemap_fd >= 0 && has_swapped_page(&request)
                     ? READ_SWAPPED
                     : proc_file_read(request.fd, request.kind, bytes);
    fd_close(&request.fd);
    fd_close(&request.pagemap_fd);
    return result;
}

static void destroy(struct read_thread *thread)
{
    pthread_cond_destroy(&thread->changed);
    pthread_mutex_destroy(&thread->lock);
    buffer_done(&thread->job.bytes);
    free(thread);
    thread_count--;
}

// The thread's buffer has room for any small file, and so a job gets a copy.
static void hand_over(struct read_thread *thread, struct read_job *job)
{
    job->ended_ns = thread->job.ended_ns;
    job->result = thread->job.result;
    if (job->result == 0)
        job->result = buffer_assign(&job->bytes, buffer_slice(&thread->job.bytes));
    if (thread->job.bytes.capacity > MOST_KEPT_BYTES)
        buffer_done(&thread->job.bytes);
}

// With the lock, which it lets go for each read.
static void do_jobs(struct read_thread *thread)
{
    for (; thread->jobs && thread->index < thread->count; thread->index++) {
        struct read_request request = thread->jobs[thread->index].request;
        thread->is_reading = true;
        pthread_mutex_unlock(&thread->lock);
        thread->job.result = read_request_serve(request, &thread->job.bytes);
        thread->job.ended_ns = host_boottime_ns();
        pthread_mutex_lock(&thread->lock);
        thread->is_reading = false;
        if (thread->jobs)
            hand_over(thread, &thread->jobs[thread->index]);
    }
    thread->is_busy = false;
}

static void *serve(void *context)
{
    struct read_thread *thread = context;
    pthread_mutex_lock(&thread->lock);
    // /proc may be another namespace's, in which our tid is not what gettid gives.
    (void)!readlinkat(AT_FDCWD, "/proc/thread-self", thread->folder, sizeof thread->folder - 1);
    while (!thread->is_dismissed) {
        if (!thread->is_busy) {
            pthread_cond_wait(&thread->changed, &thread->lock);
            continue;
        }
        do_jobs(thread);
        bool is_left_behind = thread->is_dismissed;
        pthread_mutex_unlock(&thread->lock);
        if (is_left_behind) {
            destroy(thread);
            return NULL;
        }
        pthread_cond_signal(&thread->changed);
        pthread_mutex_lock(&thread->lock);
    }
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

// Signals are for the main thread.
static int launch(struct read_thread *thread)
{
    sigset_t all;
    sigset_t before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&thread->id, &attributes, serve, thread);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return -error;
}

struct read_thread *read_thread_new(void)
{
    struct read_thread *thread = thread_count < MOST_THREADS ? calloc(1, sizeof *thread) : NULL;
    if (!thread)
        return NULL;
    thread_count++;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&thread->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&thread->lock, NULL);
    if (launch(thread) == 0)
        return thread;
    destroy(thread);
    return NULL;
}

void read_thread_free(struct read_thread *thread)
{
    if (!thread)
        return;
    pthread_mutex_lock(&thread->lock);
    assert(!thread->is_busy || !thread->jobs);
    bool is_reading = thread->is_reading;
    thread->is_dismissed = true;
    // With the lock, so that it cannot end meanwhile: glibc may unmap what pthread_detach reads.
    if (is_reading)
        pthread_detach(thread->id);
    pthread_cond_signal(&thread->changed);
    pthread_mutex_unlock(&thread->lock);
    if (!is_reading) {
        pthread_join(thread->id, NULL);
        destroy(thread);
    }
}

void cpu_stay_begin(struct cpu_stay *stay)
{
    int cpu = sched_getscheduler(0) == SCHED_RR ? sched_getcpu() : -1;
    stay->is_held = cpu >= 0 && sched_getaffinity(0, sizeof stay->before, &stay->before) == 0;
    if (!stay->is_held)
        return;
    CPU_ZERO(&stay->only);
    CPU_SET((size_t)cpu, &stay->only);
    stay->is_held = sched_setaffinity(0, sizeof stay->only, &stay->only) == 0;
}

void cpu_stay_add(const struct cpu_stay *stay, struct read_thread *thread)
{
    if (stay->is_held)
        pthread_setaffinity_np(thread->id, sizeof stay->only, &stay->only);
}

void cpu_stay_end(struct cpu_stay *stay)
{
    if (stay->is_held)
        sched_setaffinity(0, sizeof stay->before, &stay->before);
}

void read_thread_start(struct read_thread *thread, struct read_job *jobs, size_t count)
{
    pthread_mutex_lock(&thread->lock);
    assert(!thread->is_busy);
    thread->jobs = jobs;
    thread->count = count;
    thread->index = 0;
    thread->is_busy = true;
    pthread_mutex_unlock(&thread->lock);
    pthread_cond_signal(&thread->changed);
}

bool read_thread_wait(struct read_thread *thread, uint64_t patience_ns)
{
    uint64_t until_ns = host_monotonic_ns() + patience_ns;
    struct timespec until = {(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)};
    pthread_mutex_lock(&thread->lock);
    while (thread->is_busy && patience_ns > 0 &&
           pthread_cond_timedwait(&thread->changed, &thread->lock, &until) == 0)
        ;
    bool is_over = !thread->is_busy;
    pthread_mutex_unlock(&thread->lock);
    return is_over;
}

bool read_thread_is_asleep(const struct read_thread *thread)
{
    char path[sizeof thread->folder + 16];
    snprintf(path, sizeof path, "/proc/%s/stat", thread->folder);
    char text[1024];
    struct proc_stat stat;
    struct parse_error error;
    CLEANUP(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : fd_read(fd, text, sizeof text);
    return size <= 0 || stat_parse((struct slice){text, (size_t)size}, &stat, &error) < 0 ||
           stat.state != 'R';
}

// The lock is let go for the look, or the thread might be found asleep on that.
bool read_thread_withdraw_if_blocked(struct read_thread *thread, size_t *index)
{
    pthread_mutex_lock(&thread->lock);
    bool is_blocked = thread->is_reading;
    *index = thread->index;
    pthread_mutex_unlock(&thread->lock);
    is_blocked = is_blocked && read_thread_is_asleep(thread);

    pthread_mutex_lock(&thread->lock);
    is_blocked &= thread->is_reading && thread->index == *index;
    if (is_blocked)
        thread->jobs = NULL;
    pthread_mutex_unlock(&thread->lock);
    return is_blocked;
}

void read_thread_take(struct read_thread *thread, struct read_job *job)
{
    assert(!thread->is_busy);
    hand_over(thread, job);
}
