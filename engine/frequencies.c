#include "engine/frequencies.h"

#include "base/input_limits.h"
#include "parsers/time_in_state.h"

#include <stdlib.h>

struct cpu_list {
    LIST(uint32_t) khz;
    struct idmap positions; // uint32_t from 1, by kHz
    uint32_t before;        // entries in the lists of lower CPUs
};

static void cpu_list_done(void *value)
{
    struct cpu_list *list = value;
    free(list->khz.items);
    idmap_clear(&list->positions, NULL);
}

static int cpu_list_add(struct idmap *lists, uint64_t id, uint32_t khz)
{
    struct cpu_list *list = idmap_obtain(lists, id, sizeof *list);
    if (list && list->khz.count == LIMIT_FREQUENCIES)
        return 0; // it gets no index, but keeps its track
    uint32_t *position = list ? idmap_obtain(&list->positions, khz, sizeof *position) : NULL;
    if (!position)
        return -ENOMEM;
    if (*position > 0)
        return 0;
    *position = (uint32_t)list->khz.count + 1;
    return LIST_PUSH(&list->khz, khz);
}

void frequencies_done(struct frequencies *table)
{
    idmap_clear(&table->arrived, cpu_list_done);
    idmap_clear(&table->cpus, cpu_list_done);
    free(table->view.items);
    free(table->policies.items);
}

int frequencies_file(struct frequencies *table, const struct file_id *id, struct slice bytes,
                     struct parse_error *error)
{
    if (id->number >= LIMIT_CPUS)
        return -E2BIG;
    uint64_t key = (uint64_t)id->number << 32 | id->kind;
    struct time_in_state_position position = {0};
    struct time_in_state_entry entry;
    int result;
    do {
        result = id->kind == FILE_CPU_TIME_IN_STATE
                     ? time_in_state_next(bytes, &position, &entry, error)
                     : frequency_list_next(bytes, &position.offset, &entry.khz, error);
        int added = result > 0 ? cpu_list_add(&table->arrived, key, entry.khz) : 0;
        if (added < 0)
            return added;
    } while (result > 0);

    struct cpu_list *malformed = result < 0 ? idmap_find(&table->arrived, key) : NULL;
    if (malformed)
        malformed->khz.count = 0;
    return result;
}

static int find_policies(struct frequencies *table)
{
    const struct cpu_list *last = NULL;
    table->policies.count = 0;
    IDMAP_FOR_EACH (const struct cpu_list, list, &table->cpus) {
        bool same = last && last->khz.count == list->khz.count &&
                    !memcmp(last->khz.items, list->khz.items, list->khz.count * sizeof(uint32_t));
        int result = same ? 0 : LIST_PUSH(&table->policies, (uint32_t)idmap_id(list));
        if (result < 0)
            return result;
        last = list;
    }
    return 0;
}

int frequencies_commit(struct frequencies *table, bool is_key)
{
    if (is_key) {
        idmap_clear(&table->cpus, cpu_list_done);
        table->fixed = false;
    }
    int result = 0;
    IDMAP_FOR_EACH (const struct cpu_list, list, &table->arrived)
        for (size_t i = 0; i < list->khz.count && result == 0; i++)
            result = frequencies_add(table, (uint32_t)(idmap_id(list) >> 32), list->khz.items[i]);
    frequencies_abort(table);
    return result < 0 || table->fixed ? result : find_policies(table);
}

void frequencies_abort(struct frequencies *table)
{
    idmap_clear(&table->arrived, cpu_list_done);
}

uint32_t frequencies_policy(const struct frequencies *table, uint32_t n)
{
    size_t known = table->policies.count;
    if (n < known)
        return table->policies.items[n];
    return known == 0 ? n : table->policies.items[known - 1] + 1 + (n - (uint32_t)known);
}

int frequencies_add(struct frequencies *table, uint32_t cpu, uint32_t khz)
{
    return table->fixed || cpu >= LIMIT_CPUS ? 0 : cpu_list_add(&table->cpus, cpu, khz);
}

int frequencies_fix(struct frequencies *table, uint64_t cpu_count,
                    struct frequency_table_view *view)
{
    *view = (struct frequency_table_view){0};
    if (table->fixed || table->cpus.count == 0)
        return 0;
    table->fixed = true;
    table->view.count = 0;

    // A CPU without a list of its own belongs to the policy before it.
    struct cpu_frequencies current = {0};
    struct cpu_list *next = idmap_first(&table->cpus);
    uint32_t before = 0;
    for (uint64_t cpu = 0; next || cpu < cpu_count; cpu++) {
        if (next && idmap_id(next) == cpu) {
            next->before = before;
            current = (struct cpu_frequencies){next->khz.items, next->khz.count};
            next = idmap_next(next);
        }
        before += (uint32_t)current.count;
        int result = LIST_PUSH(&table->view, current);
        if (result < 0)
            return result;
    }
    *view = (struct frequency_table_view){table->view.items, table->view.count};
    return 0;
}

uint32_t frequencies_index(const struct frequencies *table, uint32_t cpu, uint32_t khz)
{
    const struct cpu_list *list = idmap_find(&table->cpus, cpu);
    const uint32_t *position = list ? idmap_find(&list->positions, khz) : NULL;
    return position ? list->before + *position : 0;
}
