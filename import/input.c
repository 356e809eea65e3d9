#include "import/input.h"

#include "archive/path.h"
#include "import/inputs_state.h"
#include "import/wanted_files.h"
#include "snapshot/format/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>

#define MOST_HELD_FILES 256

static bool is_frame_entry(struct slice path)
{
    return path_last_name_is(path, SLICE(LAYOUT_FRAME)) &&
           path_last_name_is_number(path_folder(path));
}

// Read as foreign, each delta frame would pass for a whole /proc.
static bool has_lost_its_manifest(const struct spool *spool, const struct opened_input *input)
{
    size_t frames = 0;
    for (size_t i = input->files.first; i < input->files.end; i++)
        frames += is_frame_entry(slice_of(spool->files.items[i].path));
    return frames > 1;
}

static int examine(struct inputs *inputs, struct opened_input *input)
{
    size_t known = inputs->reader.snapshots.list.count;
    int result = opened_input_examine(input, &inputs->spool);
    if (result == 0)
        result = snapshots_find(&inputs->reader.snapshots, &inputs->spool, input);
    if (inputs->count > 1)
        opened_input_rest(input);
    if (result < 0 || inputs->reader.snapshots.list.count > known || input->kind == INPUT_BLANK ||
        input->kind == INPUT_ROTATED)
        return result;

    if (input->damage == ERROR_CUT)
        input->damage = read_context_cut_short(&inputs->reading, input->name);
    if (has_lost_its_manifest(&inputs->spool, input))
        return failure_set(inputs->reading.failure, -EINVAL,
                           "%s holds frames of a snapshot, but no " LAYOUT_ROOT LAYOUT_MANIFEST,
                           input->name);
    if (!inputs->first_foreign)
        inputs->first_foreign = input;
    return 0;
}

// A crash can leave a segment blank, which should not cost the others.
static int check_blanks(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct opened_input *input = &inputs->list[i];
        if (input->kind == INPUT_ROTATED)
            opened_input_warn_rotated(input);
        if (input->kind != INPUT_BLANK)
            continue;
        const char *cause = input->damage ? "is cut short before its first file" : "is empty";
        if (inputs->reader.snapshots.list.count == 0)
            return failure_set(inputs->reading.failure, -EINVAL, "%s %s", input->name, cause);
        read_context_warn(&inputs->reading, "%s %s, and is left out", input->name, cause);
    }
    return 0;
}

static int check_kinds(const struct inputs *inputs)
{
    const struct read_context *reading = &inputs->reading;
    const struct opened_input *foreign = inputs->first_foreign;
    if (foreign && inputs->reader.snapshots.list.count > 0)
        return failure_set(reading->failure, -EINVAL,
                           "%s is not a proctape snapshot, so it cannot be joined with %s",
                           foreign->name, inputs->reader.snapshots.list.items[0].input->name);
    if (foreign && reading->options->snapshots_only)
        return failure_set(reading->failure, -EINVAL, "%s is not a proctape snapshot",
                           foreign->name);
    return 0;
}

static struct segment_name newest_of_series(const struct inputs *inputs, struct segment_name newest)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->list[i].path;
        struct segment_name name;
        if (path && segment_name_parse(slice_of(path), &name) &&
            slice_equals(name.series, newest.series) && name.number > newest.number)
            newest = name;
    }
    return newest;
}

// A recorder deletes its oldest segments while we read. One that is open stays readable, and one
// that went between the shell's listing and our opening is no mistake of the user's.
static void prepare_for_rotation(struct inputs *inputs)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct segment_name newest = {0};
    for (size_t i = inputs->count; i-- > 0;) {
        struct opened_input *input = &inputs->list[i];
        struct segment_name name;
        input->holds_fd = i < MIN((uint64_t)limit.rlim_cur / 4, MOST_HELD_FILES);
        if (!input->path || !segment_name_parse(slice_of(input->path), &name))
            continue;
        if (newest.number == 0 || !slice_equals(name.series, newest.series))
            newest = newest_of_series(inputs, name);
        input->may_be_rotated = name.number < newest.number;
    }
}

static struct inputs *inputs_new(size_t count, const struct input_options *options,
                                 struct failure *failure)
{
    struct inputs *inputs = calloc(1, sizeof *inputs + count * sizeof *inputs->list);
    if (!inputs)
        return NULL;
    inputs->count = count;
    inputs->reading = (struct read_context){options, NULL, failure, &wanted_files};
    inputs->bytes.reading = &inputs->reading;
    inputs->spool = SPOOL_INIT(failure);
    inputs->reader.reading = inputs->reading;
    inputs->reader.spool = &inputs->spool;
    return inputs;
}

void inputs_close(struct inputs **inputs)
{
    if (!*inputs)
        return;
    reader_done(&(*inputs)->reader);
    spool_done(&(*inputs)->spool);
    for (size_t i = 0; i < (*inputs)->count; i++)
        opened_input_done(&(*inputs)->list[i]);
    free(*inputs);
    *inputs = NULL;
}

static int examine_all(struct inputs *inputs, struct inputs **out)
{
    int result = 0;
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = examine(inputs, &inputs->list[i]);
    if (result == 0)
        result = check_blanks(inputs);
    if (result == 0)
        result = check_kinds(inputs);
    if (result == 0)
        result = reader_begin(&inputs->reader);
    if (result < 0)
        inputs_close(&inputs);
    else
        *out = inputs;
    return result;
}

int inputs_open(const char *const *paths, size_t count, const struct input_options *options,
                struct failure *failure, struct inputs **out)
{
    struct inputs *inputs = inputs_new(count, options, failure);
    if (!inputs)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        inputs->list[i] = opened_input_of_path(paths[i], &inputs->bytes);
    prepare_for_rotation(inputs);
    return examine_all(inputs, out);
}

int inputs_open_source(struct source source, const char *name, const struct input_options *options,
                       struct failure *failure, struct inputs **out)
{
    struct inputs *inputs = inputs_new(1, options, failure);
    if (!inputs)
        return -ENOMEM;
    inputs->list[0] = opened_input_of_source(source, name, &inputs->bytes);
    return examine_all(inputs, out);
}

struct reader *inputs_reader(struct inputs *inputs)
{
    return inputs->first_foreign ? NULL : &inputs->reader;
}

bool inputs_can_reread(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct opened_input *input = &inputs->list[i];
        if ((input->kind == INPUT_SNAPSHOT || input->kind == INPUT_BARE) && !input->is_regular)
            return false;
    }
    return true;
}

bool input_folder_reads(const char *folder, const char *path)
{
    char above[PATH_MAX];
    char file[PATH_MAX];
    return realpath(folder, above) && realpath(path, file) &&
           slice_starts_with(slice_of(file), slice_of(above)) && file[strlen(above)] == '/' &&
           wanted_files.max_bytes(slice_of(file + path_folder(slice_of(above)).size)) > 0;
}
