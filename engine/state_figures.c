// A process that is known only from a row of a table. Its figures take the places in the state that
// the same facts have when they come from /proc.
#include "engine/process_state.h"

#include "parsers/cursor.h"

#include <stdlib.h>

static const struct {
    const char *key;
    enum status_field field;
} identity_keys[] = {
    {"ppid", STATUS_PPID},
    {"uid", STATUS_UID},
    {"threads", STATUS_THREADS},
    {"kthread", STATUS_KTHREAD},
};

static void set_status(struct process_state *state, unsigned field, uint64_t value)
{
    state->task.status.values[field] = value;
    state->task.status.present |= 1U << field;
}

static int set_smaps(struct process_state *state, unsigned field, uint64_t kb)
{
    if (!state->smaps)
        state->smaps = calloc(1, sizeof *state->smaps);
    if (!state->smaps)
        return -ENOMEM;
    struct smaps_usage *usage = &state->smaps->rollup;
    *usage = (struct smaps_usage){1U << field, {0}};
    usage->kb[field] = kb;
    file_set_arrive(&state->files, FILE_SMAPS_ROLLUP, true);
    return 0;
}

static int take_number(struct process_state *state, struct slice key, int64_t value)
{
    if (slice_equals(key, slice_of(metric_table[METRIC_OOM_SCORE_ADJ].name))) {
        state->oom_score_adj = value;
        file_set_arrive(&state->files, FILE_OOM_SCORE_ADJ, true);
    }
    for (size_t i = 0; i < COUNT_OF(identity_keys) && value >= 0; i++)
        if (slice_equals(key, slice_of(identity_keys[i].key)))
            set_status(state, identity_keys[i].field, (uint64_t)value);
    for (enum metric metric = 0; metric < PROCESS_METRIC_COUNT && value >= 0; metric++) {
        const struct metric_info *info = &metric_table[metric];
        if (info->unit != UNIT_BYTES || !slice_equals(key, slice_of(info->name)))
            continue;
        if (info->source == FROM_SMAPS)
            return set_smaps(state, info->field, (uint64_t)value);
        if (info->source == FROM_STATUS)
            set_status(state, info->field, (uint64_t)value);
        break;
    }
    return 0;
}

static int take_command(struct process_state *state, struct slice command)
{
    CLEANUP(buffer_done) struct buffer words = {0};
    int result = buffer_assign(&words, command);
    for (size_t i = 0; i < words.size; i++)
        if (words.data[i] == ' ')
            words.data[i] = '\0';
    if (result == 0)
        result = state_take_text(state, &state->view.arguments, buffer_slice(&words));
    file_set_arrive(&state->files, FILE_CMDLINE, result == 0);
    return result;
}

int state_take_figures(struct process_state *state, struct slice bytes, struct parse_error *error)
{
    struct task_files *task = &state->task;
    task->status = (struct status_figures){0};
    task->nspid.count = task->parsed_status.size = 0;
    file_set_arrive(&state->files, FILE_STATUS, true);
    struct cursor lines = cursor_of(bytes);
    int result = 0;
    for (struct cursor line; result == 0 && cursor_filled_line(&lines, &line);) {
        struct slice key;
        int64_t value;
        if (!cursor_word(&line, &key) || !cursor_char(&line, ' '))
            return cursor_fail(&line, "key", error);
        if (slice_equals(key, SLICE("name"))) {
            task->status.has_name = true;
            result = buffer_assign(&task->status_name, cursor_rest(&line));
        } else if (slice_equals(key, SLICE("command"))) {
            result = take_command(state, cursor_rest(&line));
        } else if (slice_equals(key, SLICE("state"))) {
            cursor_letter(&line, &task->status.state);
        } else if (cursor_signed(&line, INT64_MIN, INT64_MAX, &value)) {
            result = take_number(state, key, value);
        } else {
            return cursor_fail(&line, "value", error);
        }
    }
    return result;
}
