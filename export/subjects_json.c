#include "export/subjects_json.h"

#include "export/fields.h"

static int write_cgroup(struct json *json, const char *type, uint64_t ts_ns,
                        const struct cgroup *cgroup)
{
    open_line(json, type, ts_ns);
    json_text(json, "cgroup", buffer_slice(&cgroup->path));
    json_int(json, "version", cgroup->is_v1 ? 1 : 2);
    return close_line(json);
}

int cgroups_json_write(struct json *json, const struct frame_changes *sample)
{
    const struct cgroup_changes *cgroups = &sample->cgroups;
    uint64_t ts_ns = sample->frame->start_ns;
    int result = 0;
    for (size_t i = 0; i < cgroups->gone_count && result == 0; i++)
        result = write_cgroup(json, "cgroup_gone", ts_ns, cgroups->gone[i]);
    for (size_t i = 0; i < cgroups->changed_count && result == 0; i++)
        if (cgroups->changed[i]->announce)
            result = write_cgroup(json, "cgroup", ts_ns, cgroups->changed[i]);
    return result;
}

void json_wait_status(struct json *json, int32_t wait_status)
{
    int32_t signal = wait_status_signal(wait_status);
    json_int(json, signal ? "signal" : "exit_code", signal ? signal : wait_status >> 8 & 0xff);
}

int command_json_write(struct json *json, const struct frame_changes *sample)
{
    const struct command_outcome *command = sample->command;
    if (!command)
        return 0;
    open_line(json, "command", sample->frame->start_ns);
    json_int(json, "pid", command->pid);
    json_wait_status(json, command->wait_status);
    json_bool(json, "signalled_by_recorder", command->was_signalled_by_us);
    json_int(json, "max_rss_bytes", command->max_rss_bytes);
    json_int(json, "user_ns", command->user_ns);
    json_int(json, "kernel_ns", command->kernel_ns);
    return close_line(json);
}

static void put_bytes(struct json *json, const char *key, struct optional_bytes size)
{
    if (size.known)
        json_int(json, key, size.bytes);
}

static void put_text(struct json *json, const char *key, struct slice text)
{
    if (text.size > 0)
        json_text(json, key, text);
}

static void put_evidence(struct json *json, const struct kill *kill)
{
    json_string(json, "source", kill_source_words[kill->source]);
    json_bool(json, "confirmed", !kill->is_unconfirmed);
    if (kill->signal)
        json_int(json, "signal", kill->signal);
    put_bytes(json, "anon_bytes", kill->anon);
    put_bytes(json, "swap_bytes", kill->swap);
    put_text(json, "cgroup", kill->cgroup);
    put_text(json, "limit_cgroup", kill->limit_cgroup);
    put_bytes(json, "limit_bytes", kill->limit);
    if (kill->asker_pid)
        json_int(json, "by_pid", kill->asker_pid);
    put_text(json, "by_name", kill->asker_name);
    put_text(json, "reason", kill->reason);
}

int kill_json_write(struct json *json, const char *type, const struct kill *kill,
                    uint64_t trace_level)
{
    if (trace_level == 0 && (kill->source != KILL_SOURCE_FTRACE || kill->kind == KILL_SIGNAL))
        return 0;
    open_line(json, type, kill->ts_ns);
    if (kill->pid)
        json_int(json, "pid", kill->pid);
    else
        json_null(json, "pid");
    json_text(json, "name", kill->name);
    json_string(json, "killer", killer_table[kill->kind].word);
    if (kill->has_rss)
        json_int(json, "rss_bytes", kill->rss_bytes);
    if (trace_level >= 1)
        put_evidence(json, kill);
    return close_line(json);
}

int gap_json_write(struct json *json, const struct gap *gap)
{
    open_line(json, "gap", gap->from_ns);
    json_uint(json, "end_ns", gap->to_ns);
    json_string(json, "cause", gap_cause_names[gap->cause]);
    return close_line(json);
}
