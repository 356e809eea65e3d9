#include "moment/window.h"

#include "frame/boot.h"
#include "frame/commits.h"
#include "moment/first_pass.h"
#include "snapshot/read/reader.h"

void window_done(struct window *window)
{
    extent_done(&window->extent);
}

// A bit for each time_kind that is asked for.
static uint64_t kinds_of(const struct window_request *request)
{
    const struct given_time *times[] = {&request->from, &request->to, &request->at};
    uint64_t kinds = 0;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        kinds |= times[i]->text ? BIT(times[i]->spec.kind) : 0;
    return kinds;
}

bool window_request_rereads(const struct window_request *request)
{
    return request->at.text || kinds_of(request) & ~(BIT(TIME_AFTER_START) | BIT(TIME_DATE));
}

int window_refuse_empty(const struct window *window, struct failure *failure)
{
    return time_refuse(&window->extent, "no sample lies in that window", failure);
}

static int name_option(const char *option, const struct given_time *time, int result,
                       const struct failure *cause, struct failure *failure)
{
    if (result >= 0)
        return result;
    return failure_set(failure, result, "--%s %s: %s", option, time->text, cause->message);
}

static bool is_bare_kill(const struct given_time *time)
{
    return time->text && time->spec.kind == TIME_KILL && time->spec.offset_ns == 0;
}

static int place_ends(struct window *window, const struct landmarks *landmarks,
                      struct failure *failure)
{
    const struct given_time *from = &window->request->from;
    const struct given_time *to = &window->request->to;
    const struct extent *extent = &window->extent;
    struct failure cause = {0};
    window->from_ns = -INT64_MAX;
    window->to_ns = INT64_MAX;
    // From 03:00 to 04:00 is what was recorded of that hour.
    bool has_both = from->text && to->text;
    int result = 0;
    if (from->text)
        result = name_option(
            "from", from,
            time_spec_place(&from->spec, extent, landmarks, has_both, &window->from_ns, &cause),
            &cause, failure);
    if (result == 0 && to->text)
        result = name_option(
            "to", to,
            time_spec_place(&to->spec, extent, landmarks, has_both, &window->to_ns, &cause), &cause,
            failure);
    if (result < 0)
        return result;
    if (is_bare_kill(to))
        window->to_ns = MAX(window->to_ns, landmarks->kill_seen_ns);
    if (window->to_ns < extent->first_ns || (!extent->is_open && window->from_ns > extent->last_ns))
        return window_refuse_empty(window, failure);
    if (window->from_ns > window->to_ns)
        return time_refuse(extent, "--from is later than --to", failure);
    return 0;
}

// Gives the manifest of the boot that has a time on the line, and that time on its own clock.
static const struct manifest *boot_at(const struct window *window, struct inputs *inputs,
                                      int64_t ts_ns, uint64_t *own_ns)
{
    const struct extent_boot *boot = extent_boot_at(&window->extent, ts_ns);
    const struct reader *reader = inputs_reader(inputs);
    *own_ns = (uint64_t)MAX(time_add(ts_ns, -boot->shift_ns), 0);
    const struct manifest *manifest = NULL;
    for (size_t i = 0; reader && (manifest = reader_manifest(reader, i)); i++)
        if (manifest_boot_key(manifest) == boot->key)
            break;
    return manifest;
}

struct sample_search {
    const struct extent *extent;
    int64_t shift_ns;
    int64_t limit_ns;
    int64_t found_ns;
};

static int search_manifest(void *context, const struct manifest *manifest)
{
    struct sample_search *search = context;
    search->shift_ns = extent_shift_ns(search->extent, manifest);
    return 0;
}

static int search_frame(void *context, const struct frame *frame)
{
    struct sample_search *search = context;
    int64_t ts_ns = time_add(time_signed(frame->start_ns), search->shift_ns);
    if (frame->kind == FRAME_EXTRA)
        return 0;
    if (ts_ns > search->limit_ns)
        return -ECANCELED;
    search->found_ns = ts_ns;
    return 0;
}

// Moves a time back to the last sample at or before it.
static int go_back_to_sample(const struct window *window, struct inputs *inputs, int64_t *ts_ns)
{
    struct sample_search search = {&window->extent, 0, *ts_ns, *ts_ns};
    struct frame_consumer consumer = frame_consumer_of_commits(search_frame, &search);
    consumer.manifest = search_manifest;
    uint64_t own_ns;
    const struct manifest *boot = boot_at(window, inputs, *ts_ns, &own_ns);
    int result = inputs_rehearse(inputs, boot, own_ns, &consumer);
    *ts_ns = search.found_ns;
    return result;
}

static int place(struct window *window, struct inputs *inputs, const struct landmarks *landmarks,
                 struct failure *failure)
{
    const struct given_time *at = &window->request->at;
    struct failure cause = {0};
    int result = at->text ? name_option("at", at,
                                        time_spec_resolve(&at->spec, &window->extent, landmarks,
                                                          &window->from_ns, &cause),
                                        &cause, failure)
                          : place_ends(window, landmarks, failure);
    int64_t asked_ns = window->from_ns;
    // A window from the kill has the sample in which its victim still lives.
    if (result == 0 && (at->text || is_bare_kill(&window->request->from)))
        result = go_back_to_sample(window, inputs, &window->from_ns);
    if (at->text) {
        window->to_ns = window->from_ns;
        window->early_ns = (uint64_t)time_add(asked_ns, -window->from_ns);
    }
    return result;
}

int window_find(struct window *window, struct inputs *inputs, struct failure *failure)
{
    if (!inputs_can_reread(inputs))
        return 0;
    uint64_t kinds = kinds_of(window->request);
    struct first_pass pass = {
        .wants_kill = kinds & BIT(TIME_KILL),
        .wants_peak = kinds & BIT(TIME_PEAK),
        .wants_wall_clock = kinds & (BIT(TIME_OF_DAY) | BIT(TIME_DATE)),
        .filter = window->request->filter,
    };
    int result = first_pass_run(&pass, inputs, &window->extent);
    // Where there is no frame at all, reading it tells why.
    if (result < 0 || window->extent.boots.count == 0)
        return result;
    result = place(window, inputs, &pass.landmarks, failure);
    window->is_placed = true;
    struct reader *reader = inputs_reader(inputs);
    if (result < 0 || !reader)
        return result;
    uint64_t own_ns;
    const struct manifest *boot = boot_at(window, inputs, window->from_ns, &own_ns);
    return reader_seek(reader, boot, own_ns);
}

int window_follow(struct window *window, const struct manifest *manifest, const struct frame *frame,
                  struct failure *failure)
{
    if (window->is_placed && !window->extent.is_open)
        return 0;
    window->extent.is_open = true;
    int result = extent_add(&window->extent, manifest, frame);
    if (result < 0 || window->is_placed)
        return result;
    window->is_placed = true;
    return place_ends(window, &(struct landmarks){0}, failure);
}
