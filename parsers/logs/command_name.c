#include "parsers/logs/command_name.h"

#include "parsers/logs/scan.h"

#define MOST_NAME_BYTES 15 // the kernel's

// The branches of `ps f` and of top's forest view.
static void skip_tree(struct cursor *c)
{
    while (scan_words(c, SLICE("\\_ ")) || scan_words(c, SLICE("`- ")) ||
           scan_words(c, SLICE("| ")))
        continue;
}

// "/usr/bin/env a", "-bash" and "sshd: user" are env, bash and sshd.
static struct slice program_of(struct cursor command)
{
    struct slice word = SLICE("");
    cursor_word(&command, &word);
    struct cursor name = cursor_of(word);
    struct cursor folder;
    cursor_until_last(&name, '/', &folder);
    cursor_char(&name, '-');
    cursor_last_char(&name, ':');
    return cursor_at_end(&name) ? word : cursor_rest(&name);
}

void command_name_take(struct slice text, bool expects_name, struct process_row *row)
{
    struct cursor c = cursor_of(text);
    skip_tree(&c);
    bool is_zombie = row->state == 'Z';
    if (slice_ends_with(cursor_rest(&c), SLICE(" <defunct>"))) {
        c.end -= sizeof " <defunct>" - 1;
        row->state = 'Z';
        is_zombie = true;
    }
    bool has_sizes = row->present & (BIT(ROW_VIRT) | BIT(ROW_RSS));
    bool is_empty = has_sizes && row->values[ROW_VIRT] == 0 && row->values[ROW_RSS] == 0;
    struct cursor inner = c;
    bool is_bracketed = cursor_char(&inner, '[') && (cursor_last_char(&inner, ']') || is_empty);
    // Without the size of its address space, it may as well be all in swap.
    row->is_kthread = is_empty && !is_zombie && (is_bracketed || (row->present & BIT(ROW_VIRT)));
    int first = cursor_peek(&c);
    struct cursor name;
    if (is_bracketed) {
        row->name = cursor_rest(&inner);
    } else if (cursor_char(&inner, '{') && cursor_until(&inner, '}', &name)) {
        row->name = cursor_rest(&name); // busybox, where it differs from the program's
        row->command = scan_trimmed(inner);
    } else if ((is_empty && first != '/') ||
               (cursor_left(&c) <= MOST_NAME_BYTES && first != '/' && first != '.' &&
                first != '-' && (expects_name || (first >= 'A' && first <= 'Z')))) {
        row->name = cursor_rest(&c);
    } else {
        row->name = program_of(c);
        if (row->name.size < cursor_left(&c))
            row->command = cursor_rest(&c);
    }
}
