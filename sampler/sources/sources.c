#include "sampler/sources/sources.h"

#include "base/io.h"
#include "sampler/host.h"
#include "sampler/sources/cgroup_files.h"
#include "sampler/sources/file_sizes.h"
#include "sampler/sources/log_follower.h"
#include "sampler/sources/tmpfs.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#define FIRST_CGROUP_NAMESPACE "cgroup:[4026531835]" // the kernel gives it a fixed number
#define MOST_MEMBERS_BYTES (256 * KIB)               // of a cgroup.procs

// A cgroup that reclaims at its limit signals a hundred times a second, for ever. Each waking costs
// this much credit, which time earns; without any, cgroups wait for the next sample.
#define WAKING_COST_NS (40 * NS_PER_MS)
#define MOST_CREDIT_NS (500 * WAKING_COST_NS)

struct sources {
    struct source_frame frame;
    const struct manifest *manifest;
    const struct sampler_options *options;
    struct sampler *sampler;
    bool is_live;
    struct mount_table mounts;
    struct recorded recorded;
    struct cgroup_tree cgroups;
    struct buffer folder;
    struct log_follower log;
    struct log_follower killer_log;
    struct tmpfs_source tmpfs;
    struct file_sizes file_sizes;

    int epoll_fd;
    bool hears_cgroups;
    uint64_t credit_spent_until_ns;
};

struct sources *sources_new(struct frame_consumer next)
{
    struct sources *sources = calloc(1, sizeof *sources);
    if (sources)
        *sources = (struct sources){.frame = {.consumer = next, .serial = 1},
                                    .mounts.fd = -1,
                                    .cgroups = {.mount.fd = -1, .inotify_fd = -1},
                                    .log.fd = -1,
                                    .killer_log.fd = -1,
                                    .epoll_fd = -1};
    return sources;
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    fd_close(&sources->epoll_fd);
    file_sizes_done(&sources->file_sizes);
    tmpfs_done(&sources->tmpfs);
    log_follower_done(&sources->log);
    log_follower_done(&sources->killer_log);
    cgroup_tree_done(&sources->cgroups);
    recorded_done(&sources->recorded);
    mount_table_done(&sources->mounts);
    buffer_done(&sources->folder);
    buffer_done(&sources->frame.bytes);
    free(sources->frame.notes.items);
    free(sources);
}

// A plain file cannot be polled, and is read at each sample. A pipe that has lost its writer is
// readable for ever, and so only its edges count.
static bool listen_to(struct sources *sources, int fd, uint32_t events)
{
    if (fd >= 0 && sources->epoll_fd < 0)
        sources->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return fd >= 0 && epoll_ctl(sources->epoll_fd, EPOLL_CTL_ADD, fd,
                                &(struct epoll_event){.events = events}) == 0;
}

static int open_kernel_log(struct sources *sources, const struct sources_options *options,
                           struct manifest *manifest, struct failure *failure)
{
    if (!options->kernel_log || !(sources->is_live || options->kernel_log_is_given))
        return 0;
    int result = log_follower_open(options->kernel_log, FILE_KERNEL_LOG, &sources->log);
    if (result < 0 && options->kernel_log_is_given)
        return failure_set_errno(failure, result, "cannot read %s", options->kernel_log);
    manifest->kernel_log = result == 0;
    manifest->kernel_log_error = (uint64_t)-result;
    listen_to(sources, sources->log.fd,
              EPOLLIN | (S_ISCHR(sources->log.file.st_mode) ? 0 : EPOLLET));
    return 0;
}

static int open_killer_log(struct sources *sources, const char *path, struct failure *failure)
{
    int result = path ? log_follower_open(path, FILE_LOG_TEXT, &sources->killer_log) : 0;
    listen_to(sources, sources->killer_log.fd, EPOLLIN | EPOLLET);
    return result < 0 ? failure_set_errno(failure, result, "cannot read %s", path) : 0;
}

static bool is_in_inner_cgroup_namespace(void)
{
    char link[32] = {0};
    return readlink("/proc/self/ns/cgroup", link, sizeof link - 1) > 0 &&
           strcmp(link, FIRST_CGROUP_NAMESPACE) != 0;
}

int sources_open(struct sources *sources, const struct sources_options *options,
                 const struct sampler_options *sampler_options, struct sampler *sampler,
                 struct manifest *manifest, struct failure *failure)
{
    const struct proc_root *root = sampler_root(sampler);
    sources->manifest = manifest;
    sources->options = sampler_options;
    sources->sampler = sampler;
    sources->is_live = root->live;
    sources->recorded = (struct recorded){.selection = &sampler_options->selection, .root = root};
    sources->file_sizes.proc_fd = root->fd;
    manifest->inner_pid_namespace = root->live && !root->first_namespace;
    manifest->inner_cgroup_namespace = root->live && is_in_inner_cgroup_namespace();
    if (root->live || options->sys_root_is_given)
        mount_table_open(&sources->mounts);

    int result = 0;
    if (manifest->cgroups && (root->live || options->sys_root_is_given))
        result = cgroup_mount_open(sampler_options->sys_root, options->sys_root_is_given,
                                   &sources->mounts, &sources->cgroups.mount);
    manifest->cgroups = sources->cgroups.mount.fd >= 0;
    if (manifest->cgroups)
        cgroup_tree_start(&sources->cgroups, sampler_held(sampler));
    sources->hears_cgroups = listen_to(sources, sources->cgroups.inotify_fd, EPOLLIN);
    if (result == 0)
        result = open_killer_log(sources, options->killer_log, failure);
    return result < 0 ? result : open_kernel_log(sources, options, manifest, failure);
}

int sources_poll_fd(const struct sources *sources)
{
    return sources->epoll_fd;
}

bool sources_passed_cgroup_limit(const struct sources *sources)
{
    return sources->cgroups.is_over_limit;
}

bool sources_passed_mount_limit(const struct sources *sources)
{
    return sources->mounts.was_over_limit;
}

static void follow(struct sources *sources, struct slice path, bool with_descendants)
{
    int result = cgroup_mount_folder_of(&sources->cgroups.mount, path, &sources->folder);
    if (result == 0)
        result =
            cgroup_tree_follow(&sources->cgroups, buffer_slice(&sources->folder), with_descendants);
    source_frame_fail(&sources->frame, result == -ENOENT ? 0 : result);
}

// As a user gives it: the first slash may be missing, and there may be last ones.
static void follow_selected(struct sources *sources, const char *given)
{
    struct buffer *path = &sources->frame.bytes;
    given += strspn(given, "/");
    size_t size = strlen(given);
    while (size > 0 && given[size - 1] == '/')
        size--;
    path->size = 0;
    source_frame_fail(&sources->frame, cgroup_path_append(path, (struct slice){given, size}));
    follow(sources, buffer_slice(path), true);
}

// Without a selection that is all of them: a victim can live and die between two samples.
static void follow_cgroups(struct sources *sources)
{
    const struct selection *selection = &sources->options->selection;
    if (recorded_is_everything(&sources->recorded))
        source_frame_fail(&sources->frame, cgroup_tree_follow(&sources->cgroups, SLICE("/"), true));
    for (size_t i = 0; i < selection->cgroup_count; i++)
        follow_selected(sources, selection->cgroups[i]);
    IDMAP_FOR_EACH (struct recorded_process, process, &sources->recorded.processes) {
        if (!process->is_selected)
            continue;
        if (process->cgroup.size > 0)
            follow(sources, buffer_slice(&process->cgroup), false);
        buffer_done(&process->cgroup);
    }
}

static void tell_of_members(struct sources *sources, const struct cgroup_node *node)
{
    struct buffer *pids = &sources->frame.bytes;
    char path[PATH_MAX];
    if (sampler_wants_members(sources->sampler) &&
        snprintf(path, sizeof path, "%s/cgroup.procs", cgroup_folder_relative(node->folder.data)) <
            PATH_MAX &&
        file_read_at(sources->cgroups.mount.fd, path, MOST_MEMBERS_BYTES, pids) == 0)
        sampler_see_members(sources->sampler, buffer_slice(pids));
    else
        sampler_reread_cgroups(sources->sampler);
}

static void update_cgroups(struct sources *sources)
{
    struct cgroup_tree *tree = &sources->cgroups;
    source_frame_fail(&sources->frame, cgroup_tree_update(tree));
    if (!tree->processes_moved)
        return;
    tree->processes_moved = false;
    IDMAP_FOR_EACH (struct cgroup_node, node, &tree->nodes) {
        if (node->was_entered)
            tell_of_members(sources, node);
        node->was_entered = false;
    }
}

static void take_cgroups(struct sources *sources)
{
    update_cgroups(sources);
    follow_cgroups(sources);
    source_frame_fail(&sources->frame, cgroup_tree_list(&sources->cgroups));
    cgroup_files_take(&sources->cgroups, sources->options->exact, &sources->frame);
    if (!sources->hears_cgroups)
        sources->hears_cgroups = listen_to(sources, sources->cgroups.inotify_fd, EPOLLIN);
}

// True if a kill waits to be sent.
static bool read_logs(struct sources *sources)
{
    bool by_kernel = log_follower_read(&sources->log, &sources->recorded, &sources->frame);
    return log_follower_read(&sources->killer_log, &sources->recorded, &sources->frame) ||
           by_kernel;
}

static void send_logs(struct sources *sources, bool is_last)
{
    log_follower_send(&sources->log, &sources->recorded, is_last, &sources->frame);
    log_follower_send(&sources->killer_log, &sources->recorded, is_last, &sources->frame);
}

// After the processes, so that a kill is counted and logged no later than its victim is missed.
static void add_to_sample(struct sources *sources, const struct frame *sample)
{
    struct source_frame *frame = &sources->frame;
    const struct manifest *manifest = sources->manifest;
    frame->is_key = sample->kind == FRAME_KEY;
    frame->now_ns = sample->start_ns;
    recorded_see_sample(&sources->recorded, sample, frame->serial);
    if (manifest->cgroups)
        take_cgroups(sources);
    read_logs(sources);
    send_logs(sources, false);
    if (!sources->is_live)
        return;
    mount_table_refresh(&sources->mounts);
    if (manifest->machine)
        tmpfs_take(&sources->tmpfs, &sources->mounts, frame);
    file_sizes_take(&sources->file_sizes, sources->mounts.version, frame);
}

static void spend_credit(struct sources *sources, uint64_t now_ns)
{
    sources->credit_spent_until_ns = MAX(sources->credit_spent_until_ns, now_ns) + WAKING_COST_NS;
    if (sources->hears_cgroups && sources->credit_spent_until_ns > now_ns + MOST_CREDIT_NS) {
        epoll_ctl(sources->epoll_fd, EPOLL_CTL_DEL, sources->cgroups.inotify_fd, NULL);
        sources->hears_cgroups = false;
        sources->credit_spent_until_ns -= WAKING_COST_NS;
    }
}

static int take_kills(struct sources *sources, bool is_last)
{
    struct source_frame *frame = &sources->frame;
    frame->now_ns = host_boottime_ns();
    bool is_logged = read_logs(sources);
    if (sources->manifest->cgroups) {
        update_cgroups(sources);
        cgroup_files_take_kills(&sources->cgroups, is_logged || is_last, frame);
    }
    send_logs(sources, is_last);
    return frame->error < 0 ? frame->error : frame->has_content;
}

int sources_wake(struct sources *sources)
{
    struct epoll_event events[3];
    epoll_wait(sources->epoll_fd, events, COUNT_OF(events), 0); // forgets the edges
    spend_credit(sources, host_boottime_ns());
    return take_kills(sources, false);
}

int sources_conclude(struct sources *sources, const struct wait_outcome *command)
{
    struct source_frame *frame = &sources->frame;
    frame->bytes.size = 0;
    for (enum outcome_field field = 0; command && field < OUTCOME_FIELD_COUNT; field++)
        source_frame_fail(frame, buffer_printf(&frame->bytes, "%s %" PRId64 "\n",
                                               outcome_keys[field].key, command->values[field]));
    if (command)
        source_frame_send(frame, (struct file_id){.kind = FILE_COMMAND_OUTCOME},
                          buffer_slice(&frame->bytes));
    return take_kills(sources, true);
}

static int pass_manifest(void *context, const struct manifest *manifest)
{
    const struct frame_consumer *next = &((struct sources *)context)->frame.consumer;
    return next->manifest(next->context, manifest);
}

static int pass_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct sources *sources = context;
    struct source_frame *frame = &sources->frame;
    if (id->kind == FILE_MEMINFO)
        tmpfs_see_meminfo(&sources->tmpfs, bytes);
    else if (id->kind == FILE_FD && sources->is_live)
        file_sizes_see_link(&sources->file_sizes, id, bytes, frame);
    else if (!recorded_is_everything(&sources->recorded))
        recorded_see_file(&sources->recorded, id, bytes, frame);
    source_frame_send(frame, *id, bytes);
    return frame->error;
}

static int commit(void *context, const struct frame *given)
{
    struct sources *sources = context;
    struct source_frame *frame = &sources->frame;
    for (size_t i = 0; i < given->note_count; i++) {
        file_sizes_see_note(&sources->file_sizes, &given->notes[i], frame);
        source_frame_fail(frame, LIST_PUSH(&frame->notes, given->notes[i]));
    }
    if (given->kind != FRAME_EXTRA)
        add_to_sample(sources, given);
    struct frame whole = *given;
    whole.notes = frame->notes.items;
    whole.note_count = frame->notes.count;
    whole.end_ns = host_boottime_ns();
    int result = frame->error;
    frame->serial++;
    frame->notes.count = 0;
    frame->is_key = frame->has_content = false;
    return result < 0 ? result : frame->consumer.commit(frame->consumer.context, &whole);
}

// A live frame is never given up.
struct frame_consumer sources_consumer(struct sources *sources)
{
    return (struct frame_consumer){pass_manifest, pass_file, commit, NULL, sources};
}
