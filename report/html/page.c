#include "report/html/page.h"

#include "history/amount.h"
#include "report/html/events_json.h"
#include "report/html/plots_json.h"
#include "report/html/tables_json.h"
#include "report/json_parts.h"
#include "report/render.h"

#include "report/html/page_template.h" // from embed.py

#include <zlib.h>

// What the tables leave of this goes to the curves. With the template, the page is under 5 MB.
#define DATA_BYTES 4000000
#define LEAST_CURVE_BYTES 500000
#define PROMINENT_FINDINGS 16

struct script {
    struct output output;
    size_t size; // written so far
};

// Inside a script element, only "<" can end it or start a comment. JSON has it only in strings.
static int write_script_safe(void *context, struct slice bytes)
{
    static const char escape[] = "\\u003c";
    struct script *script = context;
    int result = 0;
    while (bytes.size > 0 && result == 0) {
        const char *bracket = memchr(bytes.data, '<', bytes.size);
        size_t size = bracket ? (size_t)(bracket - bytes.data) : bytes.size;
        result = output_write(script->output, (struct slice){bytes.data, size});
        script->size += size;
        if (bracket && result == 0) {
            result = output_write(script->output, slice_of(escape));
            script->size += strlen(escape);
            size++;
        }
        bytes = (struct slice){bytes.data + size, bytes.size - size};
    }
    return result;
}

// Each setting of the wall clock is [seconds from the start, Unix time in ms].
static void write_times(struct json *json, const struct history *history)
{
    json_moment(json, "from_s", history, history->span.start_ns);
    json_moment(json, "to_s", history, history->span.end_ns);
    json_decimal(json, "interval_s", seconds_of(history->manifest.interval_ns));
    json_array_open(json, "clock");
    for (size_t i = 0; i < history->timeline.clock.count; i++) {
        const struct clock_step *step = &history->timeline.clock.items[i];
        json_array_open(json, NULL);
        json_moment(json, NULL, history, step->ts_ns);
        json_uint(json, NULL, step->realtime_ns / NS_PER_MS);
        json_array_close(json);
    }
    json_array_close(json);
}

static void write_blind_spots(struct json *json, const struct blind_spots *spots)
{
    json_array_open(json, "blind_spots");
    for (size_t i = 0; i < spots->count; i++)
        json_string(json, NULL, spots->list[i].text);
    json_array_close(json);
}

static int add_prominent_plots(struct plots *plots, const struct summary *summary)
{
    int result = plots_add(plots, &summary->history->machine.subject, true);
    for (size_t i = 0; i < MIN(summary->findings.count, PROMINENT_FINDINGS) && result == 0; i++)
        if (summary->findings.items[i].subject)
            result = plots_add(plots, summary->findings.items[i].subject, true);
    const struct kill_log *kills = &summary->history->kills;
    for (size_t i = 0; i < MIN(kills->entries.count, PROMINENT_FINDINGS) && result == 0; i++) {
        const struct group *cgroup =
            group_index_find(&summary->history->groups, SUBJECT_CGROUP,
                             buffer_slice(&kills->entries.items[i].limit_cgroup));
        if (cgroup)
            result = plots_add(plots, &cgroup->subject, true);
    }
    return result;
}

int page_write_data(const struct summary *summary, const struct journal *journal,
                    struct output output)
{
    struct script script = {.output = output};
    CLEANUP(plots_done) struct plots plots = {.history = summary->history};
    CLEANUP(json_free_at) struct json *json = json_new((struct output){write_script_safe, &script});
    int result = json ? add_prominent_plots(&plots, summary) : -ENOMEM;
    if (result < 0)
        return result;
    json_object_open(json, NULL);
    summary_json_recording_and_machine(json, summary);
    json_bool(json, "is_damaged", summary->history->is_damaged);
    write_times(json, summary->history);
    write_blind_spots(json, &summary->blind_spots);
    events_write_json(summary, &script.size, json);
    result = tables_write_json(summary, &plots, &script.size, json);
    if (result == 0)
        result = plots_read(&plots, journal,
                            DATA_BYTES - MIN(script.size, DATA_BYTES - LEAST_CURVE_BYTES));
    if (result == 0)
        result = plots_write_json(&plots, json);
    json_object_close(json);
    return result < 0 ? result : json_end_line(json);
}

int page_write(const struct summary *summary, const struct journal *journal, struct output output)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    uLongf size = PAGE_HEAD_BYTES + PAGE_TAIL_BYTES;
    if (buffer_reserve(&text, size) < 0 ||
        uncompress((Bytef *)text.data, &size, page_template, sizeof page_template) != Z_OK)
        return -ENOMEM;
    int result = output_write(output, (struct slice){text.data, PAGE_HEAD_BYTES});
    if (result == 0)
        result = page_write_data(summary, journal, output);
    if (result == 0)
        result = output_write(output, (struct slice){text.data + PAGE_HEAD_BYTES, PAGE_TAIL_BYTES});
    return result;
}
