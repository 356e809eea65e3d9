#include "import/root_order.h"

#include "parsers/stat.h"

#include <stdlib.h>

#define WITNESSES 64                      // processes that are compared between two roots
#define LEAST_DATE_STEP_NS (2 * NS_PER_S) // dates are in whole seconds

// Whether one root was taken after another.
enum sequence {
    SEQUENCE_UNKNOWN,
    SEQUENCE_LATER,
    SEQUENCE_EARLIER
};

// The order of the inputs and their parts, then of names, 9 before 10.
static int compare_as_given(const void *a, const void *b)
{
    const struct tree *left = ((const struct root *)a)->tree;
    const struct tree *right = ((const struct root *)b)->tree;
    if (left->input != right->input)
        return ORDER_OF(left->input, right->input);
    if (left->part != right->part)
        return ORDER_OF(left->part, right->part);
    return strverscmp(left->files->file->path, right->files->file->path);
}

static int compare_times(const void *a, const void *b)
{
    int order = ORDER_OF(((const struct root *)a)->time_ns, ((const struct root *)b)->time_ns);
    return order ? order : compare_as_given(a, b);
}

// 1 if it was read, and 0 if it is malformed.
static int read_stat(struct import *import, const struct found *found, struct proc_stat *stat)
{
    struct parse_error error;
    int result = spool_read(import->spool, found->file, &import->bytes);
    return result < 0 ? result : stat_parse(buffer_slice(&import->bytes), stat, &error) == 0;
}

static uint64_t work_of(const struct proc_stat *stat)
{
    return stat->utime_ticks + stat->stime_ticks + stat->minor_faults + stat->major_faults;
}

// A process's CPU time and faults only rise.
static int ask_processes(struct import *import, const struct tree *first, const struct tree *second,
                         enum sequence *out)
{
    *out = SEQUENCE_UNKNOWN;
    size_t witnesses = 0;
    for (size_t i = 0, j = 0; i < first->count && j < second->count && witnesses < WITNESSES;) {
        const struct found *a = &first->files[i];
        const struct found *b = &second->files[j];
        int order = file_id_compare(&a->is.id, &b->is.id);
        i += order <= 0;
        j += order >= 0;
        if (order != 0 || a->is.id.kind != FILE_STAT)
            continue;
        struct proc_stat before = {0};
        struct proc_stat after = {0};
        int result = read_stat(import, a, &before);
        if (result > 0)
            result = read_stat(import, b, &after);
        if (result < 0)
            return result;
        if (result == 0 || before.start_ticks != after.start_ticks ||
            work_of(&before) == work_of(&after))
            continue;
        *out = work_of(&after) > work_of(&before) ? SEQUENCE_LATER : SEQUENCE_EARLIER;
        if (*out == SEQUENCE_EARLIER)
            break;
        witnesses++;
    }
    return 0;
}

// By the files' dates; 0 if they do not tell.
static uint64_t date_step_ns(const struct root *root)
{
    return root->date_ns >= root[-1].date_ns + LEAST_DATE_STEP_NS ? root->date_ns - root[-1].date_ns
                                                                  : 0;
}

struct doubts {
    const struct root *goes_back;    // the first that the processes do not show to be misplaced
    const struct root *stands_still; // the first
    bool is_order_right;             // wherever uptime goes back, the processes ran on
    uint64_t usual_step_ns;
};

static int find_doubts(struct import *import, const struct roots *roots, struct doubts *doubts)
{
    *doubts = (struct doubts){.is_order_right = true};
    const struct root *first = roots->list.items;
    const struct root *last = first + roots->list.count - 1;
    for (const struct root *root = last; root > first; root--) {
        if (root->time_ns > root[-1].time_ns) {
            doubts->usual_step_ns = root->time_ns - root[-1].time_ns;
        } else if (root->time_ns == root[-1].time_ns) {
            if (date_step_ns(root) || first->time_ns == last->time_ns)
                doubts->stands_still = root;
        } else {
            enum sequence sequence;
            int result = ask_processes(import, root[-1].tree, root->tree, &sequence);
            if (result < 0)
                return result;
            doubts->is_order_right &= sequence == SEQUENCE_LATER;
            if (sequence != SEQUENCE_EARLIER)
                doubts->goes_back = root;
        }
    }
    return 0;
}

static void carry_time_on(struct roots *roots, uint64_t usual_step_ns)
{
    uint64_t uptime_ns = roots->list.items[0].time_ns;
    for (size_t i = 1; i < roots->list.count; i++) {
        struct root *root = &roots->list.items[i];
        uint64_t step_ns =
            root->time_ns > uptime_ns ? root->time_ns - uptime_ns : date_step_ns(root);
        if (step_ns == 0 && root->time_ns < uptime_ns)
            step_ns = usual_step_ns ? usual_step_ns : NS_PER_S;
        uptime_ns = root->time_ns;
        root->time_ns = MIN(root[-1].time_ns + step_ns, (uint64_t)INT64_MAX);
    }
}

static void warn(const struct import *import, const struct doubts *doubts)
{
    if (doubts->goes_back)
        read_context_warn(import->reading, "%s: uptime goes back in %.*s; %s",
                          TREE_NAME(doubts->goes_back->tree),
                          doubts->is_order_right
                              ? "its processes ran on, so the samples keep their order, and the "
                                "length of that step is a guess"
                              : "the samples are put in order of uptime, which is wrong if it "
                                "started again");
    else if (doubts->stands_still && doubts->is_order_right)
        read_context_warn(import->reading, "%s: uptime stands still in %.*s; %s",
                          TREE_NAME(doubts->stands_still->tree),
                          date_step_ns(doubts->stands_still)
                              ? "there the time comes from file dates"
                              : "so do the file dates, and no rate can be given");
}

int roots_put_in_order(struct import *import, struct roots *roots)
{
    qsort(roots->list.items, roots->list.count, sizeof *roots->list.items, compare_as_given);
    if (roots->list.items[0].has_uptime) {
        struct doubts doubts;
        int result = find_doubts(import, roots, &doubts);
        if (result < 0)
            return result;
        warn(import, &doubts);
        if (doubts.is_order_right)
            carry_time_on(roots, doubts.usual_step_ns);
    }
    qsort(roots->list.items, roots->list.count, sizeof *roots->list.items, compare_times);
    return 0;
}
