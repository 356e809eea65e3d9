#include "cli/record/destinations.h"

#include "sampler/host.h"
#include "snapshot/write/snapshot_file.h"

#include <sys/stat.h>
#include <unistd.h>

#define TRACE_BATCH_BYTES (16 * KIB)

static int outlast_trace(struct destinations *to, int result)
{
    if (!to->outlasts_trace || !is_out_of_room(result))
        return result;
    to->trace_error = result;
    to->trace.failure->message[0] = '\0';
    return 0;
}

static int write_trace(void *context, struct slice bytes)
{
    struct destinations *to = context;
    int result = 0;
    // A key frame's packets would make the file's buffer large for good.
    for (size_t done = 0; done < bytes.size && result == 0 && !to->trace_error;) {
        size_t size = MIN(bytes.size - done, (size_t)TRACE_BATCH_BYTES - to->trace.pending.size);
        result =
            output_write(output_file_output(&to->trace), (struct slice){bytes.data + done, size});
        if (result == 0 && to->trace.pending.size == TRACE_BATCH_BYTES)
            result = output_file_flush(&to->trace);
        result = outlast_trace(to, result);
        done += size;
    }
    return result;
}

static int open_trace(struct destinations *to, const struct plan *plan, struct failure *failure)
{
    // Only now does the snapshot exist, to be recognised under another name.
    struct stat trace;
    struct stat snapshot;
    bool exists = stat(plan->trace_path, &trace) == 0;
    if (to->snapshot && exists && S_ISREG(trace.st_mode) &&
        stat(snapshot_output_current_path(to->snapshot), &snapshot) == 0 &&
        trace.st_dev == snapshot.st_dev && trace.st_ino == snapshot.st_ino)
        return failure_set(failure, -EEXIST, "-o and -s name the same file, %s", plan->trace_path);

    // An older trace stays until there is a frame to replace it.
    int result = exists && access(plan->trace_path, W_OK) == 0 ? 0 : output_file_flush(&to->trace);
    if (result == 0)
        result = trace_checksum_init(&to->checksum, (struct output){write_trace, to});
    if (result < 0)
        return result;
    to->perfetto = trace_checksum_new_perfetto(&to->checksum);
    return to->perfetto ? 0 : -ENOMEM;
}

static int pass_manifest(void *context, const struct manifest *manifest)
{
    struct destinations *to = context;
    return to->to_snapshot.manifest(to->snapshot, manifest);
}

static int pass_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct destinations *to = context;
    return to->to_snapshot.file(to->snapshot, id, bytes);
}

// The snapshot also learns what the engine has just made of the frame.
static int pass_commit(void *context, const struct frame *frame)
{
    struct destinations *to = context;
    struct frame checked = *frame;
    if (to->perfetto) {
        checked.has_trace_checksum = true;
        checked.trace_checksum = trace_checksum_take(&to->checksum);
    }
    return to->to_snapshot.commit(to->snapshot, &checked);
}

int destinations_open(struct destinations *to, const struct plan *plan, struct failure *failure)
{
    int result =
        plan->snapshot.path ? snapshot_output_open(&plan->snapshot, failure, &to->snapshot) : 0;
    if (result == 0 && plan->trace_path)
        result = open_trace(to, plan, failure);
    if (result < 0)
        return result;
    to->outlasts_trace = snapshot_output_rotates(&plan->snapshot);
    to->kill_watch.snapshot = to->snapshot;
    to->watchers.first = plan->sink;
    if (snapshot_output_rotates(&plan->snapshot))
        to->watchers.second = kill_watch_sink(&to->kill_watch);
    to->sinks = (struct sink_tee){to->perfetto ? perfetto_sink(to->perfetto) : (struct sink){0},
                                  sink_tee(&to->watchers)};
    to->engine = engine_new(sink_tee(&to->sinks), failure);
    if (!to->engine)
        return -ENOMEM;
    frame_tee_add(&to->tee, engine_consumer(to->engine));
    if (to->snapshot) {
        to->to_snapshot = snapshot_output_consumer(to->snapshot);
        frame_tee_add(&to->tee,
                      (struct frame_consumer){pass_manifest, pass_file, pass_commit, NULL, to});
    }
    return 0;
}

void destinations_done(struct destinations *to)
{
    engine_free(to->engine);
    snapshot_output_free(to->snapshot);
    perfetto_free(to->perfetto);
    trace_checksum_done(&to->checksum);
    output_file_done(&to->trace);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct destinations *to = context;
    return frame_tee_consumer(&to->tee).manifest(&to->tee, manifest);
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct destinations *to = context;
    uint64_t start_ns = host_monotonic_ns();
    int result = frame_tee_consumer(&to->tee).file(&to->tee, id, bytes);
    to->busy_ns += host_monotonic_ns() - start_ns;
    return result;
}

static int commit(void *context, const struct frame *frame)
{
    struct destinations *to = context;
    uint64_t start_ns = host_monotonic_ns();
    int result = frame_tee_consumer(&to->tee).commit(&to->tee, frame);
    if (result == 0 && to->perfetto && !to->trace_error)
        result = outlast_trace(to, output_file_flush(&to->trace));
    to->busy_ns += host_monotonic_ns() - start_ns;
    return result;
}

// A live frame that fails ends the recording, so none is ever aborted.
struct frame_consumer destinations_consumer(struct destinations *to)
{
    return (struct frame_consumer){take_manifest, take_file, commit, NULL, to};
}

int destinations_finish(struct destinations *to)
{
    int result = to->snapshot ? snapshot_output_finish(to->snapshot) : 0;
    if (result == 0 && to->trace_error)
        return failure_set_errno(to->trace.failure, to->trace_error, "cannot write %s",
                                 to->trace.path ? to->trace.path : "standard output");
    return result == 0 && to->perfetto ? output_file_close(&to->trace) : result;
}
