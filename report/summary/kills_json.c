#include "report/summary/kills_json.h"

static const char *const scope_names[] = {
    [KILL_SCOPE_UNKNOWN] = "unknown", [KILL_SCOPE_MACHINE] = "machine",
    [KILL_SCOPE_CGROUP] = "cgroup",   [KILL_SCOPE_NODES] = "nodes",
    [KILL_SCOPE_SYSRQ] = "sysrq",
};

static void write_share(struct json *json, const struct share *share)
{
    if (share->kind == METRIC_NONE) {
        json_string(json, "kind", "processes");
        json_label(json, &share->largest);
        json_uint(json, "process_count", share->process_count);
    } else {
        const struct metric_info *info = &metric_table[share->kind];
        json_string(json, "kind",
                    info->leak.kind                         ? info->leak.kind
                    : share->kind == METRIC_MACHINE_HUGETLB ? "hugetlb"
                                                            : "slab");
    }
    json_kb(json, "size_kb", share->bytes);
}

static void write_cause(struct json *json, const struct history *history,
                        const struct kill_cause *cause)
{
    if (cause->share.bytes > 0) {
        json_object_open(json, "cause");
        write_share(json, &cause->share);
        if (cause->is_growth) {
            json_kb(json, "grew_kb", cause->share.grew);
            json_moment(json, "from_s", history, cause->from_ns);
        }
        json_if_known(json, "mount", buffer_slice(&cause->mount));
        json_if_known(json, "file", buffer_slice(&cause->file));
        json_object_close(json);
    } else {
        json_null(json, "cause");
    }
    json_array_open(json, "others");
    for (size_t i = 0; i < KILL_SHARES && cause->others[i].bytes > 0; i++) {
        json_object_open(json, NULL);
        write_share(json, &cause->others[i]);
        json_object_close(json);
    }
    json_array_close(json);
}

static void write_evidence(struct json *json, const struct kill_entry *entry)
{
    json_bool(json, "traced", kill_entry_is_traced(entry));
    json_bool(json, "certain", entry->is_certain);
    json_array_open(json, "sources");
    for (enum kill_source source = 0; source < KILL_SOURCE_COUNT; source++)
        if (entry->sources & BIT(source))
            json_string(json, NULL, kill_source_words[source]);
    json_array_close(json);
}

static void write_victim(struct json *json, const struct kill_entry *entry)
{
    json_label(json, &entry->label);
    if (entry->outer_pid)
        json_int(json, "outer_pid", entry->outer_pid);
    json_if_known(json, "victim_cgroup", buffer_slice(&entry->victim_cgroup));
    if (entry->signal)
        json_int(json, "signal", entry->signal);
    if (entry->size.known)
        json_kb(json, "size_kb", entry->size.bytes);
    json_kb_or_null(json, "anon_kb", entry->anon);
    json_kb_or_null(json, "swap_kb", entry->swap);
}

static void write_report(struct json *json, const struct kill_entry *entry)
{
    json_if_known(json, "reason", buffer_slice(&entry->reason));
    if (entry->asker.pid || entry->asker.name_size > 0) {
        json_object_open(json, "asker");
        json_label(json, &entry->asker);
        json_object_close(json);
    }
    if (entry->figures.count == 0)
        return;
    json_object_open(json, "memory_kb");
    for (size_t i = 0; i < entry->figures.count; i++)
        json_kb(json, metric_table[entry->figures.items[i].metric].name,
                entry->figures.items[i].value);
    json_object_close(json);
}

static void write_kill(struct json *json, const struct history *history,
                       const struct kill_entry *entry)
{
    json_object_open(json, NULL);
    json_string(json, "killer", killer_table[entry->kind].word);
    json_uint(json, "ts_ns", entry->ts_ns);
    json_moment(json, "at_s", history, entry->ts_ns);
    json_date(json,
              entry->realtime_ns ? entry->realtime_ns : history_realtime_ns(history, entry->ts_ns));
    json_uint(json, "count", entry->count);
    write_evidence(json, entry);
    write_victim(json, entry);
    json_string(json, "scope", scope_names[entry->scope]);
    json_text_or_null(json, "cgroup", buffer_slice(&entry->limit_cgroup));
    json_kb_or_null(json, "limit_kb",
                    entry->scope == KILL_SCOPE_MACHINE ? (struct optional_bytes){0} : entry->limit);
    json_bool(json, "whole_cgroup", entry->is_group_kill);
    write_report(json, entry);
    write_cause(json, history, &entry->cause);
    json_kill_holders(json, entry);
    json_object_close(json);
}

void json_kills(struct json *json, const struct history *history)
{
    json_array_open(json, "kills");
    for (size_t i = 0; i < history->kills.entries.count; i++)
        write_kill(json, history, &history->kills.entries.items[i]);
    json_array_close(json);
}
