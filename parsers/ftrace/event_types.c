// The events that Perfetto has messages for. To add one, add a row here and its message to
// proto/ftrace/ftrace.proto: the two are joined by the names of the event and its fields.
#include "parsers/ftrace/event_types.h"

#include "parsers/cursor.h"

const char mm_event_kinds[MM_EVENT_KINDS][EVENT_NAME_BYTES] = {
    "min_flt", "maj_flt", "read_io", "compaction", "reclaim", "swp_flt", "kern_alloc"};
static const char booleans[][EVENT_NAME_BYTES] = {"false", "true"};
static const char zero_flags[][EVENT_NAME_BYTES] = {"", "B", "E", "", "C"};

_Static_assert(MM_EVENT_KINDS <= EVENT_TYPE_MAX_SYMBOLS, "the longest list of symbols");

// clang-format off
// With the NUL written out, a name that leaves no room for one does not compile.
#define S(text) {text "\0", sizeof(text) - 1}
#define NUMBER(field) {.name = S(field)}
#define TEXT(field) {.name = S(field), .kind = VALUE_TEXT}
#define MAYBE(field) {.name = S(field), .optional = true}
#define MAYBE_TEXT(field) {.name = S(field), .kind = VALUE_TEXT, .optional = true}
#define EVENT(event, event_role, text, ...) {event, event_role, text, {__VA_ARGS__}, {S(event)}, 0}
#define EVENT_FROM(level, event, event_role, text, ...) \
    {event, event_role, text, {__VA_ARGS__}, {S(event)}, level}
#define VENDOR_MARKER(vendor, name_field) \
    {vendor "_tracing_mark_write", ROLE_NONE, "", \
     {NUMBER("type"), NUMBER("pid"), TEXT(name_field), MAYBE("value")}, {S("tracing_mark_write")}, 1}

#define WAKEUP(event) \
    EVENT(event, ROLE_WAKEUP, "comm=%s pid=%d prio=%d[ success=%d] target_cpu=%d", \
          TEXT("comm"), NUMBER("pid"), NUMBER("prio"), MAYBE("success"), MAYBE("target_cpu"))
#define CPU_STATE(event) \
    EVENT(event, ROLE_NONE, "state=%d cpu_id=%d", NUMBER("state"), NUMBER("cpu_id"))
#define ION_HEAP(event, event_role) \
    EVENT(event, event_role, "heap_name=%s, len=%d, total_allocated=%d", \
          TEXT("heap_name"), NUMBER("len"), NUMBER("total_allocated"))
#define BINDER_LOCK(event) EVENT(event, ROLE_NONE, "tag=%r", TEXT("tag"))

// Fields are in the order of the text. Where rows share a kernel name, the first that fits wins.
const struct event_type event_types[] = {
    // Their text has a parser of its own, which gives the fields in this order.
    EVENT("rss_stat", ROLE_RSS_STAT, "",
          MAYBE("mm_id"), MAYBE("curr"), NUMBER("member"), NUMBER("size")),
    EVENT("rss_stat_throttled", ROLE_RSS_STAT, "",
          MAYBE("mm_id"), MAYBE("curr"), NUMBER("member"), NUMBER("size")),

    EVENT("sched_switch", ROLE_NONE,
          "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%t ==> "
          "next_comm=%s next_pid=%d next_prio=%d",
          TEXT("prev_comm"), NUMBER("prev_pid"), NUMBER("prev_prio"),
          {.name = S("prev_state"), .kind = VALUE_TASK_STATE},
          TEXT("next_comm"), NUMBER("next_pid"), NUMBER("next_prio")),
    WAKEUP("sched_wakeup"),
    WAKEUP("sched_waking"),
    EVENT("sched_process_exit", ROLE_EXIT, "comm=%s pid=%d[ tgid=%d] prio=%d[ group_dead=%w]",
          TEXT("comm"), NUMBER("pid"), MAYBE("tgid"), NUMBER("prio"),
          {.name = S("group_dead"), .optional = true, .symbols = SYMBOLS_BOOLEAN}),
    EVENT("sched_process_free", ROLE_FREE, "comm=%s pid=%d prio=%d",
          TEXT("comm"), NUMBER("pid"), NUMBER("prio")),
    EVENT("task_newtask", ROLE_NEW_TASK, "pid=%d comm=%s clone_flags=%x oom_score_adj=%d",
          NUMBER("pid"), TEXT("comm"), NUMBER("clone_flags"), NUMBER("oom_score_adj")),
    EVENT("task_rename", ROLE_RENAME, "[pid=%d ]oldcomm=%s newcomm=%s oom_score_adj=%d",
          MAYBE("pid"), TEXT("oldcomm"), TEXT("newcomm"), NUMBER("oom_score_adj")),

    CPU_STATE("cpu_frequency"),
    CPU_STATE("cpu_idle"),
    EVENT("gpu_frequency", ROLE_NONE, "%k=%d[Khz] gpu_id=%d",
          {.name = S("state"), .alias = S("gpu_freq")}, NUMBER("gpu_id")),

    {"zero", ROLE_NONE, "%w|%d|%s|%d",
     {{.name = S("flag"), .symbols = SYMBOLS_ZERO_FLAG}, NUMBER("pid"), TEXT("name"),
      NUMBER("value")},
     {S("0")}, 0},
    // Text names a marker by the function that wrote it, which is 0 where symbols are hidden.
    {"print", ROLE_MARKER, "%r", {TEXT("buf")}, {S("tracing_mark_write"), S("print"), S("0")}, 0},
    // Its text cannot be told from a marker's, so the row above takes that.
    {"sde_tracing_mark_write", ROLE_NONE, "",
     {NUMBER("pid"), TEXT("trace_name"), MAYBE("trace_type"), MAYBE("value"), MAYBE("trace_begin")},
     {S("tracing_mark_write")}, 0},
    VENDOR_MARKER("mali", "name"),
    VENDOR_MARKER("dpu", "name"),
    VENDOR_MARKER("g2d", "name"),
    VENDOR_MARKER("lwis", "func_name"),

    ION_HEAP("ion_heap_grow", ROLE_ION_GROW),
    ION_HEAP("ion_heap_shrink", ROLE_ION_SHRINK),
    EVENT("mm_event_record", ROLE_MM_EVENT, "%w count=%d avg_lat=%d max_lat=%d",
          {.name = S("type"), .symbols = SYMBOLS_MM_EVENT},
          NUMBER("count"), NUMBER("avg_lat"), NUMBER("max_lat")),
    EVENT("gpu_mem_total", ROLE_GPU_TOTAL, "gpu_id=%d pid=%d size=%d",
          NUMBER("gpu_id"), NUMBER("pid"), NUMBER("size")),
    EVENT_FROM(1, "dma_heap_stat", ROLE_DMA_HEAP_TOTAL, "inode=%d len=%dB total_allocated=%dB",
               NUMBER("inode"), NUMBER("len"), NUMBER("total_allocated")),
    EVENT_FROM(1, "ion_stat", ROLE_ION_TOTAL, "buffer_id=%d len=%dB total_allocated=%dB",
               NUMBER("buffer_id"), NUMBER("len"), NUMBER("total_allocated")),
    EVENT_FROM(1, "dmabuf_rss_stat", ROLE_DMABUF_RSS, "rss=%d delta=%d i_ino=%d",
               NUMBER("rss"), NUMBER("rss_delta"), NUMBER("i_ino")),

    EVENT("signal_generate", ROLE_SIGNAL_SENT,
          "sig=%d errno=%d code=%d comm=%s pid=%d grp=%d res=%d",
          NUMBER("sig"), NUMBER("errno"), NUMBER("code"), TEXT("comm"), NUMBER("pid"),
          NUMBER("group"), NUMBER("result")),
    EVENT("signal_deliver", ROLE_SIGNAL_TAKEN,
          "sig=%d errno=%d code=%d sa_handler=%x sa_flags=%x",
          NUMBER("sig"), NUMBER("errno"), NUMBER("code"), NUMBER("sa_handler"), NUMBER("sa_flags")),
    EVENT("lowmemory_kill", ROLE_LOW_MEMORY_KILL,
          "%s (%d), page cache %dkB (limit %dkB), free %dKb",
          TEXT("comm"), NUMBER("pid"), NUMBER("pagecache_size"), NUMBER("pagecache_limit"),
          NUMBER("free")),
    EVENT("mark_victim", ROLE_OOM_KILL,
          "pid=%d[ comm=%s total-vm=%dkB anon-rss=%dkB file-rss:%dkB shmem-rss:%dkB uid=%d "
          "pgtables=%dkB oom_score_adj=%d]",
          NUMBER("pid"), MAYBE_TEXT("comm"), MAYBE("total_vm"), MAYBE("anon_rss"),
          MAYBE("file_rss"), MAYBE("shmem_rss"), MAYBE("uid"), MAYBE("pgtables"),
          MAYBE("oom_score_adj")),
    EVENT("oom_score_adj_update", ROLE_OOM_SCORE_ADJ, "pid=%d comm=%s oom_score_adj=%d",
          NUMBER("pid"), TEXT("comm"), NUMBER("oom_score_adj")),

    EVENT("sys_enter", ROLE_NONE, "NR %d (%l)", NUMBER("id"), NUMBER("args")),
    EVENT("sys_exit", ROLE_SYSCALL_EXIT, "NR %d = %d", NUMBER("id"), NUMBER("ret")),

    EVENT("binder_transaction", ROLE_NONE,
          "transaction=%d dest_node=%d dest_proc=%d dest_thread=%d reply=%d flags=%x code=%x",
          NUMBER("debug_id"), NUMBER("target_node"), NUMBER("to_proc"), NUMBER("to_thread"),
          NUMBER("reply"), NUMBER("flags"), NUMBER("code")),
    EVENT("binder_transaction_received", ROLE_NONE, "transaction=%d", NUMBER("debug_id")),
    EVENT("binder_transaction_alloc_buf", ROLE_NONE,
          "transaction=%d data_size=%d offsets_size=%d[ extra_buffers_size=%d]",
          NUMBER("debug_id"), NUMBER("data_size"), NUMBER("offsets_size"),
          MAYBE("extra_buffers_size")),
    BINDER_LOCK("binder_lock"),
    BINDER_LOCK("binder_locked"),
    BINDER_LOCK("binder_unlock"),
};
// clang-format on

const size_t event_type_count = COUNT_OF(event_types);

/*@ requires readable_type(type) && readable(name);
    assigns \nothing; */
static bool has_kernel_name(const struct event_type *type, struct slice name)
{
    /*@ loop invariant 0 <= i <= EVENT_TYPE_MAX_NAMES;
        loop assigns i;
        loop variant EVENT_TYPE_MAX_NAMES - i; */
    for (size_t i = 0; i < EVENT_TYPE_MAX_NAMES && type->kernel_names[i].size; i++)
        if (type->kernel_names[i].size == name.size &&
            slice_equals(event_name_text(&type->kernel_names[i]), name))
            return true;
    return false;
}

const struct event_type *event_type_next(struct slice name, size_t *row)
{
    /*@ loop invariant *row <= i;
        loop assigns i;
        loop variant SIZE_MAX - i; */
    for (size_t i = *row; i < COUNT_OF(event_types); i++) {
        if (has_kernel_name(&event_types[i], name)) {
            *row = i + 1;
            return &event_types[i];
        }
    }
    return NULL;
}

/*@ requires readable_type(type) && readable(group) && readable(name);
    assigns \nothing; */
static bool is_named_for_group(const struct event_type *type, struct slice group, struct slice name)
{
    struct cursor ours = cursor_of(SLICE_IN(type->name));
    return cursor_literal(&ours, group) && cursor_char(&ours, '_') &&
           slice_equals(cursor_rest(&ours), name);
}

const struct event_type *event_type_of_vendor(struct slice group_and_name)
{
    struct cursor name = cursor_of(group_and_name);
    struct cursor group;
    if (!cursor_until(&name, '/', &group))
        return NULL;
    size_t row = 0;
    /*@ loop assigns row, type;
        loop variant SIZE_MAX - row; */
    for (const struct event_type *type; (type = event_type_next(cursor_rest(&name), &row));)
        if (is_named_for_group(type, cursor_rest(&group), cursor_rest(&name)))
            return type;
    return NULL;
}

struct slice event_symbol(enum symbol_list list, size_t number)
{
    if (list == SYMBOLS_BOOLEAN && number < COUNT_OF(booleans))
        return SLICE_IN(booleans[number]);
    if (list == SYMBOLS_ZERO_FLAG && number < COUNT_OF(zero_flags))
        return SLICE_IN(zero_flags[number]);
    if (list == SYMBOLS_MM_EVENT && number < COUNT_OF(mm_event_kinds))
        return SLICE_IN(mm_event_kinds[number]);
    return SLICE("");
}
