#include "moment/extent.h"

#include "frame/boot.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CLOCK_SLACK_NS ((int64_t)(250 * NS_PER_MS))

void extent_done(struct extent *extent)
{
    free(extent->boots.items);
    free(extent->stretches.items);
    *extent = (struct extent){0};
}

static struct extent_boot *find_boot(const struct extent *extent, uint64_t key)
{
    for (size_t i = extent->boots.count; i-- > 0;)
        if (extent->boots.items[i].key == key)
            return &extent->boots.items[i];
    return NULL;
}

// A later boot follows by what the wall clock says, and by an interval at least.
static int add_boot(struct extent *extent, uint64_t key, const struct frame *frame)
{
    int64_t own_ns = time_signed(frame->start_ns);
    int64_t first_ns = own_ns;
    if (extent->boots.count > 0) {
        int64_t gap_ns =
            extent->last_date_ns ? time_signed(frame->realtime_ns) - extent->last_date_ns : 0;
        first_ns = time_add(extent->last_ns, MAX(gap_ns, extent->interval_ns));
    } else {
        extent->first_ns = first_ns;
    }
    return LIST_PUSH(&extent->boots,
                     (struct extent_boot){key, first_ns - own_ns, first_ns, first_ns});
}

static int follow_clock(struct extent *extent, const struct extent_boot *boot, int64_t ts_ns,
                        int64_t date_ns)
{
    struct clock_stretch *last =
        extent->stretches.count ? &extent->stretches.items[extent->stretches.count - 1] : NULL;
    if (last && last->first_ns >= boot->first_ns) {
        if (llabs(time_add(last->date_ns, ts_ns - last->first_ns) - date_ns) <= CLOCK_SLACK_NS) {
            last->last_ns = ts_ns;
            return 0;
        }
        extent->clock_was_set = true;
    }
    return LIST_PUSH(&extent->stretches, (struct clock_stretch){ts_ns, ts_ns, date_ns});
}

int extent_add(struct extent *extent, const struct manifest *manifest, const struct frame *frame)
{
    uint64_t key = manifest_boot_key(manifest);
    size_t count = extent->boots.count;
    bool is_new = count == 0 || extent->boots.items[count - 1].key != key;
    int result = is_new ? add_boot(extent, key, frame) : 0;
    if (result < 0)
        return result;
    struct extent_boot *boot = &extent->boots.items[extent->boots.count - 1];
    int64_t ts_ns = time_add(time_signed(frame->start_ns), boot->shift_ns);
    if (!is_new && ts_ns <= boot->last_ns)
        return 0;
    extent->last_ns = boot->last_ns = ts_ns;
    extent->last_date_ns = time_signed(frame->realtime_ns);
    extent->interval_ns = time_signed(manifest->interval_ns ? manifest->interval_ns : NS_PER_S);
    return frame->realtime_ns ? follow_clock(extent, boot, ts_ns, extent->last_date_ns) : 0;
}

int64_t extent_shift_ns(const struct extent *extent, const struct manifest *manifest)
{
    const struct extent_boot *boot = find_boot(extent, manifest_boot_key(manifest));
    return boot ? boot->shift_ns : 0;
}

const struct extent_boot *extent_boot_at(const struct extent *extent, int64_t ts_ns)
{
    assert(extent->boots.count > 0);
    size_t index = extent->boots.count - 1;
    while (index > 0 && extent->boots.items[index].first_ns > ts_ns)
        index--;
    return &extent->boots.items[index];
}

int64_t extent_date_ns(const struct extent *extent, int64_t ts_ns)
{
    if (extent->stretches.count == 0)
        return 0;
    const struct clock_stretch *stretch = &extent->stretches.items[extent->stretches.count - 1];
    while (stretch > extent->stretches.items && stretch->first_ns > ts_ns)
        stretch--;
    return time_add(stretch->date_ns, time_add(ts_ns, -stretch->first_ns));
}

struct extent_text extent_format_date(int64_t date_ns)
{
    struct extent_text date = {"an unknown date"};
    time_t seconds = (time_t)(date_ns / (int64_t)NS_PER_S);
    struct tm local;
    if (localtime_r(&seconds, &local)) {
        size_t size = strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M:%S", &local);
        long minutes = labs(local.tm_gmtoff) / 60;
        snprintf(date.text + size, sizeof date.text - size, " %c%02ld:%02ld",
                 local.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
    }
    return date;
}

// Rounded outwards to milliseconds, so that the two can be given as a window.
struct extent_text extent_format(const struct extent *extent, int64_t first_ns, int64_t last_ns)
{
    const int64_t ms = (int64_t)NS_PER_MS;
    int64_t first_ms = time_add(first_ns, -extent->first_ns) / ms;
    int64_t last_ms = time_add(time_add(last_ns, -extent->first_ns), ms - 1) / ms;
    struct extent_text span;
    size_t size = (size_t)snprintf(span.text, sizeof span.text, "%.13gs to %.13gs",
                                   (double)first_ms / 1000, (double)last_ms / 1000);
    if (extent->stretches.count > 0)
        snprintf(span.text + size, sizeof span.text - size, " (%.32s to %.32s)",
                 extent_format_date(extent_date_ns(extent, first_ns)).text,
                 extent_format_date(extent_date_ns(extent, last_ns)).text);
    return span;
}
