#include "cli/record/destinations.h"

#include "cli/message.h"

#include <sys/stat.h>
#include <unistd.h>

static int open_trace(struct destinations *to, const struct plan *plan, struct failure *failure)
{
    // Only now does the snapshot exist, to be recognised under another name.
    struct stat trace;
    struct stat snapshot;
    bool exists = stat(plan->trace_path, &trace) == 0;
    if (to->store && exists && S_ISREG(trace.st_mode) &&
        stat(snapshot_output_current_path(to->store), &snapshot) == 0 &&
        trace.st_dev == snapshot.st_dev && trace.st_ino == snapshot.st_ino)
        return failure_set(failure, -EEXIST, "-o and -s name the same file, %s", plan->trace_path);

    // An older trace stays until there is a frame to replace it.
    int result = exists && access(plan->trace_path, W_OK) == 0 ? 0 : output_file_flush(&to->trace);
    if (result == 0)
        result = trace_checksum_init(&to->checksum, output_file_output(&to->trace));
    if (result < 0)
        return result;
    to->perfetto = perfetto_new(trace_checksum_output(&to->checksum));
    return to->perfetto ? 0 : -ENOMEM;
}

int destinations_open(struct destinations *to, const struct plan *plan, struct failure *failure)
{
    if (plan->store.path && strcmp(plan->store.path, "-") == 0 && isatty(STDOUT_FILENO)) {
        message_error("not writing binary data to a terminal; name a file with -s, or use a pipe");
        return EXIT_USAGE;
    }
    int status = plan->trace_path ? output_file_prepare(&to->trace, plan->trace_path, OUTPUT_BINARY,
                                                        NULL, 0, failure)
                                  : EXIT_DONE;
    if (status != EXIT_DONE)
        return status;

    int result = plan->store.path ? snapshot_output_open(&plan->store, failure, &to->store) : 0;
    if (result == 0 && plan->trace_path)
        result = open_trace(to, plan, failure);
    if (result < 0)
        return message_failure(failure, result);
    to->engine = engine_new(to->perfetto ? perfetto_sink(to->perfetto) : (struct sink){0}, failure);
    if (!to->engine)
        return message_errno(-ENOMEM);
    to->to_engine = engine_consumer(to->engine);
    if (to->store)
        to->to_store = snapshot_output_consumer(to->store);
    return EXIT_DONE;
}

void destinations_done(struct destinations *to)
{
    engine_free(to->engine);
    snapshot_output_free(to->store);
    perfetto_free(to->perfetto);
    trace_checksum_done(&to->checksum);
    output_file_done(&to->trace);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct destinations *to = context;
    int result = to->to_engine.manifest(to->engine, manifest);
    return result == 0 && to->store ? to->to_store.manifest(to->to_store.context, manifest)
                                    : result;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct destinations *to = context;
    int result = to->to_engine.file(to->engine, id, bytes);
    return result == 0 && to->store ? to->to_store.file(to->to_store.context, id, bytes) : result;
}

static int commit(void *context, const struct frame *frame)
{
    struct destinations *to = context;
    struct frame checked = *frame;
    int result = to->to_engine.commit(to->engine, frame);
    if (to->perfetto) {
        checked.has_trace_checksum = true;
        checked.trace_checksum = trace_checksum_take(&to->checksum);
    }
    if (result == 0 && to->store)
        result = to->to_store.commit(to->to_store.context, &checked);
    return result == 0 && to->perfetto ? output_file_flush(&to->trace) : result;
}

// A live frame that fails ends the recording, so none is ever aborted.
struct frame_consumer destinations_consumer(struct destinations *to)
{
    return (struct frame_consumer){take_manifest, take_file, commit, NULL, to};
}

int destinations_finish(struct destinations *to)
{
    int result = to->store ? snapshot_output_finish(to->store) : 0;
    return result == 0 && to->perfetto ? output_file_close(&to->trace) : result;
}
