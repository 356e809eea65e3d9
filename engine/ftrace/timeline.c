#include "engine/ftrace/timeline.h"

#include "parsers/ftrace/marker.h"

// Linux's numbers, whatever system replays them.
#define LINUX_SIGKILL 9
#define LINUX_SI_KERNEL 0x80
#define CRASH_SIGNALS                                                                              \
    (BIT(3) | BIT(4) | BIT(5) | BIT(6) | BIT(7) | BIT(8) | BIT(11) | BIT(24) | BIT(25) | BIT(31))

static struct rss_change rss_change_of(const struct event *event)
{
    const struct event_value *mm_id = event_find(event, SLICE("mm_id"));
    const struct event_value *curr = event_find(event, SLICE("curr"));
    struct rss_change change = {.is_current = true,
                                .member = event_number(event, SLICE("member")),
                                .size_bytes = event_number(event, SLICE("size"))};
    if (mm_id && curr) {
        change.mm_id = (uint32_t)mm_id->number;
        change.is_current = curr->number != 0;
        change.has_mm = change.mm_id != 0; // which is what the kernel gives until it can hash
    }
    return change;
}

static void read_victim_size(const struct event *event, struct moment *moment)
{
    const struct slice parts[] = {SLICE("anon_rss"), SLICE("file_rss"), SLICE("shmem_rss")};
    int64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct event_value *kb = event_find(event, parts[i]);
        if (!kb || kb->number > INT64_MAX / KIB / COUNT_OF(parts))
            return;
        total += (int64_t)(kb->number * KIB);
    }
    moment->kill.has_rss = true;
    moment->kill.rss_bytes = total;
    moment->kill.anon_bytes = event_number(event, parts[0]) * (int64_t)KIB;
}

// The event has the heap's total from before the change.
static bool read_ion_change(const struct event *event, struct moment *moment)
{
    int64_t length = event_number(event, SLICE("len"));
    if (length < 0)
        return false;
    moment->name = task_name_of(event_text(event, SLICE("heap_name")));
    moment->ion.change_bytes = event->role == ROLE_ION_GROW ? length : -length;
    return !__builtin_add_overflow(event_number(event, SLICE("total_allocated")),
                                   moment->ion.change_bytes, &moment->ion.total_bytes);
}

static bool read_mm_event(const struct event *event, struct moment *moment)
{
    int64_t kind = event_number(event, SLICE("type"));
    moment->mm_event.kind = (uint32_t)kind;
    moment->mm_event.values[0] = (uint32_t)event_number(event, SLICE("count"));
    moment->mm_event.values[1] = (uint32_t)event_number(event, SLICE("max_lat"));
    moment->mm_event.values[2] = (uint32_t)event_number(event, SLICE("avg_lat"));
    return kind >= 0 && kind < MM_EVENT_KINDS;
}

static bool read_subject(const struct event *event, struct slice name_field, struct moment *moment)
{
    moment->subject = event_subject(event);
    moment->name = task_name_of(event_text(event, name_field));
    return moment->subject != 0;
}

// Of signals that are sent, only SIGKILL is sure to kill. A result of 0 says that it was queued.
static bool read_sent_signal(const struct event *event, struct moment *moment)
{
    moment->signal.number = LINUX_SIGKILL;
    moment->signal.is_from_kernel = event_number(event, SLICE("code")) == LINUX_SI_KERNEL;
    return event_number(event, SLICE("sig")) == LINUX_SIGKILL &&
           (moment->signal.is_from_kernel || event_number(event, SLICE("result")) == 0);
}

// A thread takes a SIGKILL at any exit of its process, so only signals that dump core tell. One
// without a handler is fatal.
static bool read_taken_signal(const struct event *event, struct moment *moment)
{
    uint64_t number = (uint64_t)event_number(event, SLICE("sig"));
    moment->signal.number = (int32_t)(number % 64);
    moment->subject = event->tid;
    moment->name = task_name_of(event->task_name);
    return number < 64 && (CRASH_SIGNALS & BIT(number)) && event->tid != 0 &&
           event_number(event, SLICE("sa_handler")) == 0;
}

static bool read_total(const struct event *event, struct slice field, struct moment *moment)
{
    moment->total.bytes = event_number(event, field);
    return moment->total.bytes >= 0;
}

bool moment_of_event(const struct event *event, struct moment *out)
{
    *out = (struct moment){
        .ts_ns = event->ts_ns, .role = event->role, .tid = event->tid, .tgid = event->tgid};
    switch (event->role) {
    case ROLE_RSS_STAT:
        out->name = task_name_of(event->task_name);
        out->rss = rss_change_of(event);
        return true;
    case ROLE_ION_GROW:
    case ROLE_ION_SHRINK:
        return read_ion_change(event, out);
    case ROLE_MM_EVENT:
        out->name = task_name_of(event->task_name);
        return read_mm_event(event, out);
    case ROLE_RENAME:
        return read_subject(event, SLICE("newcomm"), out);
    case ROLE_NEW_TASK:
        out->clone_flags = (uint64_t)event_number(event, SLICE("clone_flags"));
        break;
    case ROLE_EXIT:
        // Linux 6.16 added this field when it moved the event.
        out->exit_precedes_teardown = event_find(event, SLICE("group_dead"));
        break;
    case ROLE_OOM_SCORE_ADJ:
        out->oom_score_adj = event_number(event, SLICE("oom_score_adj"));
        break;
    case ROLE_OOM_KILL:
        read_victim_size(event, out);
        break;
    case ROLE_MARKER:
        return marker_is_lmkd_kill(event_text(event, SLICE("buf")), &out->subject,
                                   &out->lmkd_reason);
    case ROLE_SIGNAL_SENT:
        if (!read_sent_signal(event, out))
            return false;
        break;
    case ROLE_SIGNAL_TAKEN:
        return read_taken_signal(event, out);
    case ROLE_GPU_TOTAL:
        out->subject = event_subject(event); // 0 stands for the machine
        out->total.gpu = (uint32_t)event_number(event, SLICE("gpu_id"));
        return out->subject == event_number(event, SLICE("pid")) &&
               read_total(event, SLICE("size"), out);
    case ROLE_DMABUF_RSS:
        return read_total(event, SLICE("rss"), out);
    case ROLE_DMA_HEAP_TOTAL:
    case ROLE_ION_TOTAL:
        return read_total(event, SLICE("total_allocated"), out);
    case ROLE_LOW_MEMORY_KILL:
    case ROLE_FREE:
        break;
    default:
        return false;
    }
    return read_subject(event, SLICE("comm"), out);
}

static bool is_before(const struct moment *a, const struct moment *b)
{
    return a->ts_ns != b->ts_ns ? a->ts_ns < b->ts_ns : a->arrival < b->arrival;
}

int timeline_add(struct timeline *timeline, const struct moment *moment)
{
    int result = LIST_RESERVE(&timeline->heap, timeline->heap.count + 1);
    if (result < 0)
        return result;
    struct moment *heap = timeline->heap.items;
    struct moment added = *moment;
    added.arrival = timeline->arrivals++;

    size_t at = timeline->heap.count++;
    for (; at > 0 && is_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    return 0;
}

bool timeline_take(struct timeline *timeline, uint64_t limit_ns, struct moment *out)
{
    struct moment *heap = timeline->heap.items;
    if (timeline->heap.count == 0 || heap[0].ts_ns >= limit_ns)
        return false;
    *out = heap[0];

    size_t count = --timeline->heap.count;
    struct moment moved = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && is_before(&heap[child + 1], &heap[child]))
            child++;
        if (!is_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return true;
}
