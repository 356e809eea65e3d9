#include "report/top/recent.h"

static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
static const char plain_blocks[COUNT_OF(blocks) + 1] = "_.,-=+*#";

int recent_read(struct journal_cursor *cursor, uint64_t number, uint64_t id, struct recent *recent)
{
    uint64_t count = MIN(number + 1 - MIN(number, journal_start(cursor->journal)->first_number),
                         (uint64_t)RECENT_BARS * RECENT_SAMPLES_PER_BAR);
    uint64_t per_bar = (count + RECENT_BARS - 1) / RECENT_BARS;
    uint64_t first_ns = 0;
    *recent = (struct recent){.low = ROW_UNKNOWN, .high = ROW_UNKNOWN};
    for (size_t i = 0; i < RECENT_BARS; i++)
        recent->bars[i] = ROW_UNKNOWN;

    for (uint64_t age = count; age-- > 0;) {
        int result = journal_seek(cursor, number - age);
        if (result < 0)
            return result;
        const struct row *row = instant_row(&cursor->instant, id);
        int64_t value = row ? row->fields[FIELD_MEMORY] : ROW_UNKNOWN;
        if (value == ROW_UNKNOWN)
            continue;
        if (recent->low == ROW_UNKNOWN)
            first_ns = cursor->instant.ts_ns;
        int64_t *bar = &recent->bars[RECENT_BARS - 1 - age / per_bar];
        *bar = MAX(*bar, value);
        recent->low = recent->low == ROW_UNKNOWN ? value : MIN(recent->low, value);
        recent->high = MAX(recent->high, value);
        recent->length_ns = cursor->instant.ts_ns - first_ns;
    }
    return 0;
}

void recent_draw(const struct recent *recent, struct canvas *canvas)
{
    const size_t top_level = COUNT_OF(blocks) - 1;
    double range = (double)MAX(recent->high - recent->low, 1);
    for (size_t i = 0; i < RECENT_BARS; i++) {
        double share = (double)MAX(recent->bars[i] - recent->low, 0) / range;
        size_t level = (size_t)(share * (double)top_level + 0.5);
        if (recent->bars[i] == ROW_UNKNOWN)
            canvas_print(canvas, " ");
        else if (canvas->has_utf8)
            canvas_print(canvas, "%s", blocks[level]);
        else
            canvas_print(canvas, "%c", plain_blocks[level]);
    }
}
