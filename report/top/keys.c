#include "report/top/keys.h"

#include "base/quantity.h"
#include "history/amount.h"

#define MAX_TYPED_BYTES 200
#define CONTROL(letter) ((letter)&0x1f)

static int step(struct top *top, int key)
{
    uint64_t number = top->now.instant.number;
    bool is_forward = key == 't' || key == TOP_KEY_RIGHT;
    int result = top_go_to_sample(top, is_forward ? number + 1 : number - 1);
    if (top->now.instant.number == number)
        failure_set(&top->reply, 0, "This is the %s sample.", is_forward ? "last" : "first");
    return result;
}

static int leap(struct top *top, int key)
{
    uint64_t ns = (key == '[' || key == ']' ? 60 : 3600) * NS_PER_S;
    uint64_t number = top->now.instant.number;
    uint64_t now_ns = top->now.instant.ts_ns;
    if (key == '[' || key == '{')
        return top_go_to_time(top, time_since(ns, now_ns));
    int result = top_go_to_time(top, now_ns + MIN(ns, UINT64_MAX - now_ns));
    // The next sample may be further off than that.
    return result == 0 && top->now.instant.number == number ? step(top, 't') : result;
}

static int go_to_either_end(struct top *top, int key)
{
    return key == 'r' ? top_go_to_sample(top, 0) : top_go_to_end(top);
}

static int go_to_finding(struct top *top, int key)
{
    return top_go_to_finding(top, key != 'F');
}

static int pause_or_resume(struct top *top, int key)
{
    if (!top->is_live)
        return key == ' ' ? step(top, 't') : 0;
    top->is_paused = !top->is_paused;
    return top->is_paused ? 0 : top_go_to_end(top);
}

// Where a key moves within `count` lines.
static size_t moved(size_t line, int key, size_t page, size_t count)
{
    switch (key) {
    case TOP_KEY_HOME:
        return 0;
    case TOP_KEY_END:
        return count;
    case TOP_KEY_PAGE_UP:
    case CONTROL('b'):
        return line - MIN(line, page);
    case TOP_KEY_PAGE_DOWN:
    case CONTROL('f'):
        return line + page;
    case TOP_KEY_UP:
    case 'k':
        return line - MIN(line, 1);
    default:
        return line + 1;
    }
}

static int choose(struct top *top, int key)
{
    top_choose_line(top, moved(top->chosen_line, key, top->page_lines, top->listing.lines.count));
    return 0;
}

static int regroup(struct top *top, int key)
{
    enum row_kind *grouping = &top->options.grouping;
    *grouping = key == 'G'   ? ROW_CGROUP
                : key == 'p' ? ROW_NAME
                : key == 'V' ? ROW_TREE
                             : (*grouping + 1) % ROW_MACHINE;
    top->has_choice = false;
    return top_refresh(top);
}

static int open_groups(struct top *top, int key)
{
    if (key == '\n')
        return top_toggle_group(top);
    top->options.opens_all = !top->options.opens_all;
    idmap_clear(&top->options.opened, NULL);
    return top_refresh(top);
}

static enum column neighbouring_column(const struct top *top, bool is_right)
{
    enum column column = top->options.sort;
    do
        column = (column + (is_right ? 1 : COLUMN_COUNT - 1)) % COLUMN_COUNT;
    while (!top->listing.has_column[column]);
    return column;
}

static int sort(struct top *top, int key)
{
    struct listing_options *options = &top->options;
    options->reversed = key == 'R' && !options->reversed;
    if (key == '<' || key == '>')
        options->sort = neighbouring_column(top, key == '>');
    else if (key != 'R')
        options->sort = key == 'M' ? COLUMN_MEMORY : key == 'N' ? COLUMN_PID : COLUMN_CPU;
    top->has_choice = false;
    return top_refresh(top);
}

static int clear_filter(struct top *top, int key)
{
    (void)key;
    top->options.filter.size = 0;
    return top_refresh(top);
}

static int toggle_paths(struct top *top, int key)
{
    (void)key;
    top->shows_paths = !top->shows_paths;
    return 0;
}

static int enter_mode(struct top *top, int key)
{
    top->mode = key == 'b'                 ? TOP_ASKS_TIME
                : key == 'l'               ? TOP_FINDINGS
                : key == '?' || key == 'h' ? TOP_HELP
                                           : TOP_ASKS_FILTER;
    top->typed.size = top->scroll = 0;
    return top->mode == TOP_ASKS_FILTER ? clear_filter(top, key) : 0;
}

static int quit(struct top *top, int key)
{
    (void)key;
    top->wants_exit = true;
    return 0;
}

const struct key_binding key_bindings[] = {
    {"t T Right Left", "next and previous sample", step, {'t', 'T', TOP_KEY_RIGHT, TOP_KEY_LEFT}},
    {"] [ } {", "a minute later and earlier; an hour", leap, {']', '[', '}', '{'}},
    {"b", "go to a time: 03:12, 90s, -10m, kill, peak-5s", enter_mode, {'b'}},
    {"r Z", "first and last sample", go_to_either_end, {'r', 'Z'}},
    {"f F", "next and previous finding", go_to_finding, {'f', 'F', 'n'}},
    {"l", "list the findings in full", enter_mode, {'l'}},
    {"z Space", "pause and resume a live view", pause_or_resume, {'z', ' '}},
    {"Up Down k j", "choose a row", choose, {TOP_KEY_UP, TOP_KEY_DOWN, 'k', 'j'}},
    {"PgUp PgDn Home End",
     "the same, by a page or to either end",
     choose,
     {TOP_KEY_PAGE_UP, TOP_KEY_PAGE_DOWN, TOP_KEY_HOME, TOP_KEY_END, CONTROL('b'), CONTROL('f')}},
    {"g", "processes, then cgroups, then names, then trees", regroup, {'g'}},
    {"G p V", "group by cgroup, by name, by tree", regroup, {'G', 'p', 'V'}},
    {"Enter a", "open or close the chosen group; all groups", open_groups, {'\n', 'a'}},
    {"M P N", "sort by memory, by CPU, by pid", sort, {'M', 'P', 'C', 'N'}},
    {"< > R", "sort by the column to the left or right; reverse", sort, {'<', '>', 'R'}},
    {"/ o", "filter by pid, name, argument or cgroup", enter_mode, {'/', 'o'}},
    {"= Esc", "clear the filter", clear_filter, {'=', TOP_KEY_ESCAPE}},
    {"c", "show each program's path or its name", toggle_paths, {'c'}},
    {"? h", "these keys", enter_mode, {'?', 'h'}},
    {"q", "quit", quit, {'q'}},
    {0},
};

static const struct key_binding *binding_of(int key)
{
    for (const struct key_binding *binding = key_bindings; binding->names; binding++)
        for (size_t i = 0; i < MAX_KEYS_OF_BINDING && binding->keys[i]; i++)
            if (binding->keys[i] == key)
                return binding;
    return NULL;
}

static int edit(struct buffer *typed, int key)
{
    char byte = (char)key;
    if (key == CONTROL('u') || key == TOP_KEY_ESCAPE)
        typed->size = 0;
    // A character's later bytes are 10xxxxxx in UTF-8.
    while (key == '\b' && typed->size > 0 && (typed->data[--typed->size] & 0xc0) == 0x80)
        continue;
    bool is_text = key >= ' ' && key < TOP_KEY_NONE && typed->size < MAX_TYPED_BYTES;
    return is_text ? buffer_append(typed, (struct slice){&byte, 1}) : 0;
}

static int go_to_typed_time(struct top *top)
{
    char text[MAX_TYPED_BYTES + 1] = {0};
    memcpy(text, top->typed.data, top->typed.size);
    uint64_t ts_ns;
    bool is_known = top->resolve_time(top->context, text, &ts_ns, &top->reply) == 0;
    return is_known ? top_go_to_given_time(top, ts_ns) : 0;
}

// The filter holds as it is typed.
static int press_at_prompt(struct top *top, int key)
{
    bool asks_time = top->mode == TOP_ASKS_TIME;
    if (key == '\n' || key == TOP_KEY_ESCAPE)
        top->mode = TOP_TABLE;
    int result = edit(&top->typed, key);
    if (result < 0 || asks_time)
        return result == 0 && key == '\n' && top->typed.size > 0 ? go_to_typed_time(top) : result;
    result = buffer_assign(&top->options.filter, buffer_slice(&top->typed));
    top->has_choice = false;
    return result < 0 ? result : top_refresh(top);
}

int top_press(struct top *top, int key)
{
    top->wants_exit = key == TOP_KEY_HANGUP;
    if (key == TOP_KEY_NONE || key == TOP_KEY_HANGUP)
        return 0;
    top->reply.message[0] = '\0';
    if (top->mode == TOP_ASKS_FILTER || top->mode == TOP_ASKS_TIME)
        return press_at_prompt(top, key);
    const struct key_binding *binding = binding_of(key);
    if (top->mode == TOP_TABLE)
        return binding ? binding->act(top, key)
                       : failure_set(&top->reply, 0, "That key does nothing; ? lists the keys.");
    if (binding && binding->act == choose)
        top->scroll =
            moved(top->scroll, key, top->mode == TOP_HELP ? top->page_lines : 1, SIZE_MAX);
    else
        top->mode = TOP_TABLE;
    return 0;
}
