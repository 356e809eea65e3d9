#include "import/listed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

struct listed_process {
    uint64_t sample; // the last that had it, from 1
    uint64_t identity;
    int64_t rss_kb;
    bool is_ending;
};

// The sizes have their metrics' names.
static const char *const figure_keys[ROW_FIGURE_COUNT] = {
    [ROW_PPID] = "ppid",
    [ROW_UID] = "uid",
    [ROW_THREADS] = "threads",
    [ROW_SCORE_ADJ] = "oom_score_adj",
    [ROW_VIRT] = "mem.virt",
    [ROW_RSS] = "mem.rss",
    [ROW_ANON] = "mem.rss.anon",
    [ROW_FILE] = "mem.rss.file",
    [ROW_SHMEM] = "mem.rss.shmem",
    [ROW_SWAP] = "mem.swap",
    [ROW_PAGE_TABLES] = "mem.page_tables",
    [ROW_PSS] = "mem.smaps.pss",
};

void listed_done(struct listed_set *listing)
{
    idmap_clear(&listing->processes, NULL);
    free(listing->notes.items);
    buffer_done(&listing->machine);
}

static int note_gone(struct listed_set *listing, enum file_kind kind, int32_t pid)
{
    return LIST_PUSH(&listing->notes, (struct frame_note){NOTE_GONE, {kind, .pid = pid}, 0});
}

uint64_t listed_name_hash(struct slice name)
{
    return name.size > 0 ? XXH3_64bits(name.data, name.size) | 1 : 0;
}

int listed_add(struct listed_set *listing, int32_t pid, uint64_t identity, int64_t rss_kb)
{
    struct listed_process *listed =
        idmap_obtain(&listing->processes, (uint64_t)pid, sizeof *listed);
    if (!listed)
        return -ENOMEM;
    if (listed->sample > listing->samples)
        return 0;
    bool is_other = listed->identity && identity && listed->identity != identity;
    *listed = (struct listed_process){listing->samples + 1, identity, rss_kb, false};
    int result = is_other ? note_gone(listing, FILE_PROCESS, pid) : 0;
    return result < 0 ? result : 1;
}

static int print_text(struct buffer *bytes, const char *key, struct slice text)
{
    if (text.size == 0)
        return 0;
    int result = buffer_printf(bytes, "%s ", key);
    size_t start = bytes->size;
    if (result == 0)
        result = buffer_append(bytes, (struct slice){text.data, MIN(text.size, 16 * KIB)});
    for (size_t i = start; result == 0 && i < bytes->size; i++)
        if (bytes->data[i] == '\n')
            bytes->data[i] = '?';
    return result < 0 ? result : buffer_append(bytes, SLICE("\n"));
}

int listed_print_row(struct buffer *bytes, const struct process_row *row)
{
    int result = buffer_printf(bytes, "kthread %d\n", row->is_kthread);
    if (result == 0)
        result = print_text(bytes, "name", row->name);
    if (result == 0)
        result = print_text(bytes, "command", row->command);
    if (result == 0)
        result = print_text(bytes, "state", (struct slice){&row->state, row->state != 0});
    for (enum row_figure figure = 0; figure < ROW_FIGURE_COUNT && result == 0; figure++)
        if (row->present & BIT(figure))
            result =
                buffer_printf(bytes, "%s %" PRId64 "\n", figure_keys[figure], row->values[figure]);
    return result;
}

int listed_give_row(struct import *import, const struct process_row *row)
{
    struct buffer *bytes = &import->bytes;
    bytes->size = 0;
    int result = listed_print_row(bytes, row);
    struct file_id id = {FILE_PROCESS_FIGURES, .pid = row->pid};
    return result < 0 ? result : import_give(import, &id, buffer_slice(bytes));
}

int listed_add_machine(struct listed_set *listing, const char *key, uint64_t kb)
{
    return buffer_printf(&listing->machine, "%s %" PRIu64 "\n", key, kb);
}

void listed_expect_end(struct listed_set *listing, int32_t pid)
{
    struct listed_process *listed = idmap_find(&listing->processes, (uint64_t)pid);
    if (listed)
        listed->is_ending = true;
}

static int give_machine(struct listed_set *listing, struct import *import)
{
    bool had_machine = listing->had_machine;
    struct slice bytes = buffer_slice(&listing->machine);
    listing->had_machine = bytes.size > 0;
    listing->machine.size = 0;
    if (bytes.size > 0)
        return import_give(import, &(struct file_id){.kind = FILE_MACHINE_FIGURES}, bytes);
    return had_machine ? note_gone(listing, FILE_MACHINE_FIGURES, 0) : 0;
}

int listed_commit(struct listed_set *listing, struct import *import, struct frame frame,
                  int64_t gone_from_kb)
{
    listing->samples++;
    int result = give_machine(listing, import);
    IDMAP_FOR_EACH (struct listed_process, listed, &listing->processes) {
        if (result < 0 || listed->sample == listing->samples ||
            (listed->rss_kb < gone_from_kb && !listed->is_ending))
            continue;
        result = note_gone(listing, FILE_PROCESS, (int32_t)idmap_id(listed));
        idmap_remove(&listing->processes, listed);
    }
    frame.kind = FRAME_DELTA;
    frame.notes = listing->notes.items;
    frame.note_count = listing->notes.count;
    listing->notes.count = 0;
    return result < 0 ? result : import_commit(import, frame);
}
