#include "report/html/events_json.h"

#include "report/journal/keeper.h"
#include "report/json_parts.h"

#define FINDING_BYTES 400000
#define KILL_BYTES 600000

static void write_finding(struct json *json, const struct history *history,
                          const struct finding *finding)
{
    json_object_open(json, NULL);
    json_string(json, "kind", finding_kind_name(finding->kind));
    json_bool(json, "is_trouble", finding_is_trouble(finding));
    json_text(json, "text", buffer_slice(&finding->text));
    json_if_known(json, "command", buffer_slice(&finding->command));
    json_uint(json, "subject_id", journal_row_id(finding->subject));
    if (finding->has_time)
        json_moment(json, "at_s", history, finding->ts_ns);
    json_object_close(json);
}

static void write_kill(struct json *json, const struct history *history,
                       const struct kill_entry *entry)
{
    json_object_open(json, NULL);
    json_string(json, "killer", killer_table[entry->kind].word);
    json_moment(json, "at_s", history, entry->ts_ns);
    json_uint(json, "count", entry->count);
    json_bool(json, "certain", entry->is_certain);
    json_label(json, &entry->label);
    if (entry->victim)
        json_uint(json, "victim_id", journal_row_id(&entry->victim->subject));
    json_kb_or_null(json, "size_kb", entry->size);
    json_if_known(json, "victim_cgroup", buffer_slice(&entry->victim_cgroup));
    json_if_known(json, "cgroup", buffer_slice(&entry->limit_cgroup));
    if (entry->cause.share.bytes > 0 && entry->cause.share.kind == METRIC_NONE) {
        json_object_open(json, "cause");
        json_label(json, &entry->cause.share.largest);
        json_uint(json, "process_count", entry->cause.share.process_count);
        json_object_close(json);
    }
    json_kill_holders(json, entry);
    json_object_close(json);
}

void events_write_json(const struct summary *summary, const size_t *written, struct json *json)
{
    const struct history *history = summary->history;
    size_t end = *written + FINDING_BYTES;
    json_uint(json, "finding_count", summary->findings.count);
    json_array_open(json, "findings");
    for (size_t i = 0; i < summary->findings.count && *written < end; i++)
        write_finding(json, history, &summary->findings.items[i]);
    json_array_close(json);

    end = *written + KILL_BYTES;
    json_uint(json, "kill_entry_count", history->kills.entries.count + history->kills.unlisted);
    json_array_open(json, "kills");
    for (size_t i = 0; i < history->kills.entries.count && *written < end; i++)
        write_kill(json, history, &history->kills.entries.items[i]);
    json_array_close(json);
}
