#include "import/input.h"

#include "archive/path.h"
#include "import/foreign.h"
#include "import/wanted_files.h"
#include "snapshot/format/layout.h"
#include "snapshot/read/snapshots.h"

#include <limits.h>
#include <stdlib.h>

struct inputs {
    struct read_context reading;
    struct byte_count bytes;
    struct opened_input *list;
    size_t count;
    struct spool spool;
    struct snapshots snapshots;
    const struct opened_input *first_foreign;
};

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
    size_t known = inputs->snapshots.list.count;
    int result = opened_input_examine(input, &inputs->spool);
    if (result == 0)
        result = snapshots_find(&inputs->snapshots, &inputs->spool, input);
    if (inputs->count > 1)
        opened_input_rest(input);
    if (result < 0 || inputs->snapshots.list.count > known || input->kind == INPUT_BLANK)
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
        if (input->kind != INPUT_BLANK)
            continue;
        const char *cause = input->damage ? "is cut short before its first file" : "is empty";
        if (inputs->snapshots.list.count == 0)
            return failure_set(inputs->reading.failure, -EINVAL, "%s %s", input->name, cause);
        read_context_warn(&inputs->reading, "%s %s, and is left out", input->name, cause);
    }
    return 0;
}

static int play(struct inputs *inputs)
{
    const struct read_context *reading = &inputs->reading;
    const struct opened_input *foreign = inputs->first_foreign;
    if (!foreign)
        return inputs->count ? snapshots_play(&inputs->snapshots, reading, &inputs->spool) : 0;
    if (inputs->snapshots.list.count > 0)
        return failure_set(reading->failure, -EINVAL,
                           "%s is not a proctape snapshot, so it cannot be joined with %s",
                           foreign->name, inputs->snapshots.list.items[0].input->name);
    if (reading->options->snapshots_only)
        return failure_set(reading->failure, -EINVAL, "%s is not a proctape snapshot",
                           foreign->name);

    int result = foreign_play(reading, &inputs->spool, inputs->list, inputs->count);
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = inputs->list[i].damage;
    return result;
}

static int read_inputs(struct inputs *inputs)
{
    inputs->bytes.reading = &inputs->reading;
    inputs->spool = SPOOL_INIT(inputs->reading.failure);
    int result = 0;
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = examine(inputs, &inputs->list[i]);
    if (result == 0)
        result = check_blanks(inputs);
    if (result == 0)
        result = play(inputs);

    free(inputs->snapshots.list.items);
    spool_done(&inputs->spool);
    for (size_t i = 0; i < inputs->count; i++)
        opened_input_done(&inputs->list[i]);
    return result;
}

int input_read(const char *const *paths, size_t count, const struct input_options *options,
               const struct frame_consumer *consumer, struct failure *failure)
{
    struct inputs inputs = {.reading = {options, consumer, failure, &wanted_files}, .count = count};
    inputs.list = calloc(count + 1, sizeof *inputs.list);
    if (!inputs.list)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        inputs.list[i] = opened_input_of_path(paths[i], &inputs.bytes);
    int result = read_inputs(&inputs);
    free(inputs.list);
    return result;
}

int input_read_source(struct source source, const char *name, const struct input_options *options,
                      const struct frame_consumer *consumer, struct failure *failure)
{
    struct inputs inputs = {.reading = {options, consumer, failure, &wanted_files}, .count = 1};
    struct opened_input input = opened_input_of_source(source, name, &inputs.bytes);
    inputs.list = &input;
    return read_inputs(&inputs);
}

bool input_folder_reads(const char *folder, const char *path)
{
    char above[PATH_MAX];
    char file[PATH_MAX];
    return realpath(folder, above) && realpath(path, file) &&
           slice_starts_with(slice_of(file), slice_of(above)) && file[strlen(above)] == '/' &&
           wanted_files.max_bytes(slice_of(file + path_folder(slice_of(above)).size)) > 0;
}
