#include "export/atrace_json.h"

#include "export/fields.h"
#include "parsers/cmdline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// What the dump's closing table says of a pid. It has no room for reuse, so the last owner wins.
struct identity {
    uint64_t start_ns;
    bool in_kernel;
    struct buffer name;
    struct buffer exe;
    struct idmap thread_names; // struct buffer, by tid
};

struct atrace_json {
    struct json *json;
    uint64_t ticks_per_s;
    uint64_t trace_level;
    const char *gap_cause; // NULL unless the next snapshot follows a gap
    bool started;
    struct idmap identities; // by pid
};

#define NO_FALLBACK METRIC_NONE

static const struct {
    const char *key;
    enum metric counter;
    enum metric fallback;
} process_fields[] = {
    {"vm", METRIC_VIRT, NO_FALLBACK},
    {"rss", METRIC_RSS, METRIC_SMAPS_RSS},
    {"oom_sc", METRIC_OOM_SCORE, NO_FALLBACK},
    {"oom_sc_adj", METRIC_OOM_SCORE_ADJ, NO_FALLBACK},
    {"min_flt", METRIC_MINOR_FAULTS, NO_FALLBACK},
    {"maj_flt", METRIC_MAJOR_FAULTS, NO_FALLBACK},
    {"utime", METRIC_USER_NS, NO_FALLBACK},
    {"stime", METRIC_KERNEL_NS, NO_FALLBACK},
    {"pss", METRIC_PSS, NO_FALLBACK},
    {"swp", METRIC_SMAPS_SWAP, NO_FALLBACK},
    {"pc", METRIC_PRIVATE_CLEAN, NO_FALLBACK},
    {"pd", METRIC_PRIVATE_DIRTY, NO_FALLBACK},
    {"sc", METRIC_SHARED_CLEAN, NO_FALLBACK},
    {"sd", METRIC_SHARED_DIRTY, NO_FALLBACK},
    {"gpu_egl", METRIC_DMABUF, NO_FALLBACK},
    {"gpu_gl", METRIC_DRM_RESIDENT, METRIC_DRM_TOTAL},
};

static const struct {
    const char *key;
    enum smaps_field field;
} mapping_fields[] = {
    {"pss", SMAPS_PSS},          {"rss", SMAPS_RSS},          {"swp", SMAPS_SWAP},
    {"pc", SMAPS_PRIVATE_CLEAN}, {"pd", SMAPS_PRIVATE_DIRTY}, {"sc", SMAPS_SHARED_CLEAN},
    {"sd", SMAPS_SHARED_DIRTY},
};

static void thread_name_done(void *name)
{
    buffer_done(name);
}

static void identity_done(void *value)
{
    struct identity *identity = value;
    buffer_done(&identity->name);
    buffer_done(&identity->exe);
    idmap_clear(&identity->thread_names, thread_name_done);
}

static int remember_thread(struct identity *identity, int32_t tid, const struct buffer *name)
{
    struct buffer *kept = idmap_obtain(&identity->thread_names, (uint64_t)tid, sizeof *kept);
    return kept ? buffer_assign(kept, buffer_slice(name)) : -ENOMEM;
}

static int remember_process(struct atrace_json *dump, const struct process *process)
{
    struct identity *identity =
        idmap_obtain(&dump->identities, (uint64_t)process->key.pid, sizeof *identity);
    if (!identity)
        return -ENOMEM;
    if (identity->start_ns != process->key.start_ns) {
        identity_done(identity);
        *identity = (struct identity){.start_ns = process->key.start_ns};
    }
    if (process->is_zombie && identity->name.size > 0)
        return 0; // it has lost its arguments and its executable
    identity->in_kernel = process->is_kthread;

    struct slice arguments = buffer_slice(&process->arguments);
    struct slice name;
    if (!cmdline_next(&arguments, &name) || name.size == 0)
        name = buffer_slice(&process->name);
    int result = buffer_assign(&identity->name, name);
    if (result == 0 && process->exe.size > 0)
        result = buffer_assign(&identity->exe, buffer_slice(&process->exe));
    if (result == 0 && process->has_name)
        result = remember_thread(identity, process->key.pid, &process->name);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (result == 0 && thread->has_name)
            result = remember_thread(identity, thread->tid, &thread->name);
    return result;
}

static void open_numbered(struct json *json, uint64_t number)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, number);
    json_object_open(json, key);
}

static void write_time(struct json *json, const char *key, uint64_t ns)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, (uint64_t)(ns / NS_PER_MS));
    json_string(json, key, digits);
}

// Rounds up, which undoes the engine's rounding down.
static uint64_t ticks_of(uint64_t ns, uint64_t ticks_per_s)
{
    return ns / NS_PER_S * ticks_per_s + (ns % NS_PER_S * ticks_per_s + NS_PER_S - 1) / NS_PER_S;
}

static void write_counters(const struct atrace_json *dump, const struct metric_values *counters)
{
    for (size_t i = 0; i < COUNT_OF(process_fields); i++) {
        enum metric counter = process_fields[i].counter;
        if (!(counters->present & BIT(counter)))
            counter = process_fields[i].fallback;
        if (counter == NO_FALLBACK || !(counters->present & BIT(counter)))
            continue;
        int64_t value = counters->values[counter];
        if (metric_table[counter].unit == UNIT_BYTES)
            value /= (int64_t)KIB;
        if (metric_table[counter].unit == UNIT_NS)
            value = (int64_t)ticks_of((uint64_t)value, dump->ticks_per_s);
        json_int(dump->json, process_fields[i].key, value);
    }
}

static void write_mapping(struct json *json, const struct smaps_mapping *mapping)
{
    json_object_open(json, NULL);
    put_range(json, "vm", mapping);
    json_text(json, "file", mapping->path);
    json_string(json, "flags", mapping->permissions);
    for (size_t i = 0; i < COUNT_OF(mapping_fields); i++)
        if (mapping->usage.present & BIT(mapping_fields[i].field))
            json_uint(json, mapping_fields[i].key, mapping->usage.kb[mapping_fields[i].field]);
    json_object_close(json);
}

static void write_memory(const struct atrace_json *dump, const struct process *process)
{
    open_numbered(dump->json, (uint64_t)process->key.pid);
    write_counters(dump, &process->counters);
    if (process->mappings.present) {
        json_array_open(dump->json, "mmaps");
        for (size_t i = 0; i < process->mappings.list.count; i++)
            write_mapping(dump->json, &process->mappings.list.items[i]);
        json_array_close(dump->json);
    }
    json_object_close(dump->json);
}

static void start_once(struct atrace_json *dump, uint64_t start_ns)
{
    if (dump->started)
        return;
    dump->started = true;
    json_object_open(dump->json, NULL);
    write_time(dump->json, "start_ts", start_ns);
    json_array_open(dump->json, "snapshots");
}

static int on_manifest(void *context, const struct manifest *manifest)
{
    struct atrace_json *dump = context;
    dump->ticks_per_s = manifest->ticks_per_s;
    dump->trace_level = manifest->trace_level;
    return 0;
}

static int on_gap(void *context, const struct gap *gap)
{
    struct atrace_json *dump = context;
    dump->gap_cause = dump->trace_level >= 1 ? gap_cause_names[gap->cause] : NULL;
    return 0;
}

static int on_sample(void *context, const struct frame_changes *sample)
{
    struct atrace_json *dump = context;
    for (size_t i = 0; i < sample->changed_count; i++) {
        int result = remember_process(dump, sample->changed[i]);
        if (result < 0)
            return result;
    }
    if (sample->frame->kind == FRAME_EXTRA)
        return 0;

    start_once(dump, sample->frame->start_ns);
    json_object_open(dump->json, NULL);
    write_time(dump->json, "ts", sample->frame->start_ns);
    if (dump->gap_cause)
        json_string(dump->json, "after_gap", dump->gap_cause);
    dump->gap_cause = NULL;
    json_object_open(dump->json, "memdump");
    IDMAP_FOR_EACH (const struct process, process, sample->processes)
        if (!process->is_kthread && !process->is_zombie)
            write_memory(dump, process);
    json_object_close(dump->json);
    json_object_close(dump->json);
    return json_error(dump->json);
}

static void write_identity(struct json *json, const struct identity *identity)
{
    open_numbered(json, idmap_id(identity));
    json_text(json, "name", buffer_slice(&identity->name));
    if (!identity->in_kernel) {
        json_text(json, "exe", buffer_slice(&identity->exe));
        json_object_open(json, "threads");
        IDMAP_FOR_EACH (const struct buffer, name, &identity->thread_names) {
            open_numbered(json, idmap_id(name));
            json_text(json, "name", buffer_slice(name));
            json_object_close(json);
        }
        json_object_close(json);
    }
    json_object_close(json);
}

static int on_finish(void *context)
{
    struct atrace_json *dump = context;
    start_once(dump, 0);
    json_array_close(dump->json);
    json_object_open(dump->json, "processes");
    IDMAP_FOR_EACH (const struct identity, identity, &dump->identities)
        write_identity(dump->json, identity);
    json_object_close(dump->json);
    json_object_close(dump->json);
    return json_end_line(dump->json);
}

struct atrace_json *atrace_json_new(struct output output)
{
    struct atrace_json *dump = calloc(1, sizeof *dump);
    if (dump && (dump->json = json_new(output)))
        return dump;
    free(dump);
    return NULL;
}

void atrace_json_free(struct atrace_json *dump)
{
    if (!dump)
        return;
    json_free(dump->json);
    idmap_clear(&dump->identities, identity_done);
    free(dump);
}

struct sink atrace_json_sink(struct atrace_json *dump)
{
    return (struct sink){.manifest = on_manifest,
                         .gap = on_gap,
                         .sample = on_sample,
                         .finish = on_finish,
                         .context = dump};
}
