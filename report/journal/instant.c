#include "report/journal/instant.h"

static void row_done(void *value)
{
    struct row *row = value;
    for (size_t i = 0; i < ROW_TEXT_COUNT; i++)
        buffer_done(&row->texts[i]);
}

void instant_done(struct instant *instant)
{
    idmap_clear(&instant->rows, row_done);
    *instant = (struct instant){0};
}

struct row *instant_obtain_row(struct instant *instant, uint64_t id)
{
    size_t count = instant->rows.count;
    struct row *row = idmap_obtain(&instant->rows, id, sizeof *row);
    if (!row || instant->rows.count == count)
        return row;
    row->id = id;
    row->changed_at = instant->number;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        row->fields[i] = row->previous[i] = ROW_UNKNOWN;
    return row;
}

void instant_remove_row(struct instant *instant, struct row *row)
{
    row_done(row);
    idmap_remove(&instant->rows, row);
}

void instant_touch_row(const struct instant *instant, struct row *row)
{
    if (row->changed_at != instant->number)
        memcpy(row->previous, row->fields, sizeof row->previous);
    row->changed_at = instant->number;
}

bool instant_change(const struct instant *instant, const struct row *row, enum row_field field,
                    int64_t *change)
{
    int64_t now = row->fields[field];
    int64_t before = row->changed_at == instant->number ? row->previous[field] : now;
    if (now == ROW_UNKNOWN || before == ROW_UNKNOWN)
        return false;
    *change = now - before;
    return true;
}
