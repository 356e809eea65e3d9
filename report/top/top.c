#include "report/top/top.h"

#include "base/quantity.h"
#include "history/timeline.h"

#include <assert.h>
#include <stdlib.h>

// A kill may be dated a few samples after its victim was last seen.
#define MAX_SAMPLES_BEFORE_FINDING 8

void top_clear_events(struct top *top)
{
    for (size_t i = 0; i < top->events.count; i++)
        buffer_done(&top->events.items[i].text);
    top->events.count = top->finding_count = 0;
}

void top_done(struct top *top)
{
    journal_cursor_done(&top->now);
    journal_cursor_done(&top->past);
    top_clear_events(top);
    free(top->events.items);
    listing_options_done(&top->options);
    top_listing_done(&top->listing);
    buffer_done(&top->typed);
}

int top_add_event(struct top *top, struct top_event event, struct slice text)
{
    assert(event.kind == TOP_GAP || top->finding_count == top->events.count);
    int result = LIST_RESERVE(&top->events, top->events.count + 1);
    if (result == 0)
        result = buffer_assign(&event.text, text);
    if (result < 0)
        return result;
    top->events.items[top->events.count++] = event;
    top->finding_count += event.kind != TOP_GAP;
    return 0;
}

const struct listing_line *top_chosen(const struct top *top)
{
    return top->listing.lines.count > 0 ? &top->listing.lines.items[top->chosen_line] : NULL;
}

void top_choose_line(struct top *top, size_t line)
{
    if (top->listing.lines.count == 0)
        return;
    top->chosen_line = MIN(line, top->listing.lines.count - 1);
    top->chosen_id = top_chosen(top)->row->id;
    top->has_choice = true;
}

static size_t distance(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

// A process is listed under each open cgroup that holds it, so this takes the nearest.
static size_t find_chosen_line(const struct top *top)
{
    size_t count = top->listing.lines.count;
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if (top->listing.lines.items[i].row->id == top->chosen_id &&
            distance(i, top->chosen_line) < distance(found, top->chosen_line))
            found = i;
    return found != SIZE_MAX ? found : MIN(top->chosen_line, MAX(count, 1) - 1);
}

int top_refresh(struct top *top)
{
    int result = top_listing_build(&top->listing, &top->now.instant, &top->options);
    top->chosen_line = top->has_choice ? find_chosen_line(top) : 0;
    return result;
}

int top_go_to_sample(struct top *top, uint64_t number)
{
    top->is_paused = true;
    int result = journal_seek(&top->now, number);
    return result < 0 ? result : top_refresh(top);
}

int top_go_to_time(struct top *top, uint64_t ts_ns)
{
    top->is_paused = true;
    int result = journal_seek_time(&top->now, ts_ns);
    return result < 0 ? result : top_refresh(top);
}

int top_go_to_given_time(struct top *top, uint64_t ts_ns)
{
    for (size_t i = top->finding_count; i < top->events.count; i++) {
        const struct top_event *gap = &top->events.items[i];
        if (ts_ns < gap->ts_ns && ts_ns > gap->from_ns + LONG_GAP_NS)
            failure_set(&top->reply, 0, "That time lies in a gap: this sample is %s earlier.",
                        quantity_format_duration(ts_ns - gap->from_ns).text);
    }
    return top_go_to_time(top, ts_ns);
}

int top_go_to_end(struct top *top)
{
    int result = top_go_to_sample(top, UINT64_MAX);
    top->is_paused = false;
    return result;
}

// A place in time order: findings of one time come by importance.
struct place {
    uint64_t ts_ns;
    size_t index;
};

static bool is_before(struct place a, struct place b)
{
    return a.ts_ns != b.ts_ns ? a.ts_ns < b.ts_ns : a.index < b.index;
}

static struct place place_of(const struct top *top, size_t index)
{
    const struct top_event *event = &top->events.items[index];
    return (struct place){event->has_time ? event->ts_ns : UINT64_MAX, index};
}

static size_t neighbouring_finding(const struct top *top, bool is_next)
{
    bool is_at_one =
        top->shown_finding < top->finding_count && top->finding_place == top->now.instant.number;
    struct place here = is_at_one ? place_of(top, top->shown_finding)
                                  : (struct place){top->now.instant.ts_ns, TOP_NO_EVENT};
    size_t nearest = TOP_NO_EVENT;
    size_t outermost = 0;
    for (size_t i = 0; i < top->finding_count; i++) {
        struct place place = place_of(top, i);
        if (is_before(place, place_of(top, outermost)) == is_next)
            outermost = i;
        if (i == here.index || is_before(here, place) != is_next)
            continue;
        if (nearest == TOP_NO_EVENT || is_before(place, place_of(top, nearest)) == is_next)
            nearest = i;
    }
    return nearest != TOP_NO_EVENT ? nearest : outermost;
}

// Stays at the finding's own sample if its subject is not there shortly before it.
static int seek_finding(struct journal_cursor *cursor, const struct top_event *finding)
{
    int result = finding->has_time ? journal_seek_time(cursor, finding->ts_ns) : 0;
    uint64_t number = cursor->instant.number;
    for (uint64_t back = 0; back < MIN(number, MAX_SAMPLES_BEFORE_FINDING) && result == 0; back++) {
        result = journal_seek(cursor, number - back);
        const struct row *row = instant_row(&cursor->instant, finding->subject_id);
        if (row && (row->id == MACHINE_ROW_ID || row->fields[FIELD_MEMORY] > 0))
            return result;
    }
    return result < 0 ? result : journal_seek(cursor, number);
}

int top_go_to_finding(struct top *top, bool is_next)
{
    if (top->finding_count == 0)
        return failure_set(&top->reply, 0, "There are no findings.");
    top->shown_finding = neighbouring_finding(top, is_next);
    const struct top_event *finding = &top->events.items[top->shown_finding];
    top->is_paused = true;
    int result = seek_finding(&top->now, finding);
    if (result < 0)
        return result;
    top->finding_place = top->now.instant.number;

    const struct row *subject = instant_row(&top->now.instant, finding->subject_id);
    if (subject && subject->id != MACHINE_ROW_ID) {
        top->options.grouping = (enum row_kind)subject->fields[FIELD_KIND];
        top->options.filter.size = 0;
        top->chosen_id = subject->id;
        top->has_choice = true;
    }
    return top_refresh(top);
}

int top_toggle_group(struct top *top)
{
    size_t line = top->chosen_line;
    while (top_chosen(top) && top->listing.lines.items[line].is_member)
        line--;
    if (!top_chosen(top) || top->listing.lines.items[line].row->fields[FIELD_KIND] == ROW_PROCESS)
        return failure_set(&top->reply, 0, "Only a group opens; g lists the groups.");
    top_choose_line(top, line);
    void *opened = idmap_find(&top->options.opened, top->chosen_id);
    if (opened)
        idmap_remove(&top->options.opened, opened);
    else if (!idmap_obtain(&top->options.opened, top->chosen_id, 1))
        return -ENOMEM;
    return top_refresh(top);
}
