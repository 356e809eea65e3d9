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
#define PAGEMAP_SWAPPED BIT(62)

struct read_thread {
    pthread_t id;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_reading; // the request and what follows it are then the thread's alone
    bool is_dismissed;
    bool has_run;
    char folder[32]; // its own under /proc

    struct read_request request;
    struct buffer bytes;
    int result;
    uint64_t ended_ns;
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
    buffer_done(&thread->bytes);
    free(thread);
    thread_count--;
}

static void *serve(void *context)
{
    struct read_thread *thread = context;
    pthread_mutex_lock(&thread->lock);
    // /proc may be another namespace's, in which our tid is not what gettid gives.
    (void)!readlinkat(AT_FDCWD, "/proc/thread-self", thread->folder, sizeof thread->folder - 1);
    thread->has_run = true;
    while (thread->is_reading || !thread->is_dismissed) {
        if (!thread->is_reading) {
            pthread_cond_wait(&thread->changed, &thread->lock);
            continue;
        }
        pthread_mutex_unlock(&thread->lock);
        thread->result = read_request_serve(thread->request, &thread->bytes);
        thread->ended_ns = host_boottime_ns();

        pthread_mutex_lock(&thread->lock);
        thread->is_reading = false;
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
    pthread_t id = thread->id;
    pthread_mutex_lock(&thread->lock);
    bool is_reading = thread->is_reading;
    thread->is_dismissed = true;
    pthread_cond_signal(&thread->changed);
    pthread_mutex_unlock(&thread->lock);
    if (is_reading) {
        pthread_detach(id);
    } else {
        pthread_join(id, NULL);
        destroy(thread);
    }
}

void read_thread_start(struct read_thread *thread, struct read_request request)
{
    pthread_mutex_lock(&thread->lock);
    assert(!thread->is_reading);
    thread->request = request;
    thread->is_reading = true;
    pthread_mutex_unlock(&thread->lock);
    pthread_cond_signal(&thread->changed);
}

bool read_thread_wait(struct read_thread *thread, uint64_t patience_ns)
{
    uint64_t until_ns = host_monotonic_ns() + patience_ns;
    struct timespec until = {(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)};
    pthread_mutex_lock(&thread->lock);
    while (thread->is_reading && patience_ns > 0 &&
           pthread_cond_timedwait(&thread->changed, &thread->lock, &until) == 0)
        ;
    bool is_over = !thread->is_reading;
    pthread_mutex_unlock(&thread->lock);
    return is_over;
}

bool read_thread_is_blocked(struct read_thread *thread)
{
    char path[sizeof thread->folder + 16];
    pthread_mutex_lock(&thread->lock);
    bool has_run = thread->has_run;
    snprintf(path, sizeof path, "/proc/%s/stat", thread->folder);
    pthread_mutex_unlock(&thread->lock);

    char text[1024];
    struct proc_stat stat;
    struct parse_error error;
    CLEANUP(fd_close) int fd = has_run ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? 0 : fd_read(fd, text, sizeof text);
    return has_run &&
           (size <= 0 || stat_parse((struct slice){text, (size_t)size}, &stat, &error) < 0 ||
            stat.state != 'R');
}

int read_thread_take(struct read_thread *thread, struct buffer *bytes, uint64_t *ended_ns)
{
    assert(!thread->is_reading);
    struct buffer spare = *bytes;
    *bytes = thread->bytes;
    thread->bytes = spare;
    *ended_ns = thread->ended_ns;
    return thread->result;
}
