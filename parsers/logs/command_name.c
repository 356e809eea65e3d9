#include "parsers/logs/command_name.h"

#include "parsers/logs/scan.h"

#define MOST_NAME_BYTES 15 // the kernel's
#define DEFUNCT SLICE(" <defunct>")

// The branches of `ps f` and of top's forest view.
/*@ requires sound(*c);
    assigns c->at;
    ensures sound(*c); */
static void skip_tree(struct cursor *c)
{
    /*@ loop invariant sound(*c);
        loop assigns c->at;
        loop variant c->end - c->at; */
    while (scan_words(c, SLICE("\\_ ")) || scan_words(c, SLICE("`- ")) ||
           scan_words(c, SLICE("| ")))
        continue;
}

// "/usr/bin/env a", "-bash" and "sshd: user" are env, bash and sshd.
/*@ requires sound(command);
    assigns \nothing; */
static struct slice program_of(struct cursor command)
{
    struct slice word;
    if (!cursor_word(&command, &word))
        return SLICE("");
    struct cursor name = cursor_of(word);
    struct cursor folder;
    cursor_until_last(&name, '/', &folder);
    cursor_char(&name, '-');
    cursor_last_char(&name, ':');
    return cursor_at_end(&name) ? word : cursor_rest(&name);
}

/*@ requires sound(*c);
    assigns c->end, *state;
    ensures sound(*c); */
static void take_defunct(struct cursor *c, char *state)
{
    if (slice_ends_with(cursor_rest(c), DEFUNCT)) {
        c->end -= DEFUNCT.size;
        *state = 'Z';
    }
}

/*@ assigns \nothing; */
static bool has_no_memory(const struct process_row *row)
{
    bool has_sizes = row->present & (BIT(ROW_VIRT) | BIT(ROW_RSS));
    return has_sizes && row->values[ROW_VIRT] == 0 && row->values[ROW_RSS] == 0;
}

// Without the size of its address space, it may as well be all in swap.
/*@ assigns \nothing; */
static bool is_kthread(const struct process_row *row, bool is_bracketed)
{
    return has_no_memory(row) && row->state != 'Z' &&
           (is_bracketed || (row->present & BIT(ROW_VIRT)));
}

/*@ requires sound(*c);
    assigns c->at, c->end;
    ensures sound(*c); */
static bool take_brackets(struct cursor *c, bool may_be_cut)
{
    return cursor_char(c, '[') && (cursor_last_char(c, ']') || may_be_cut);
}

// busybox shows the name in braces where it differs from the program's.
/*@ requires sound(c);
    assigns row->name, row->command; */
static bool take_braced_name(struct cursor c, struct process_row *row)
{
    struct cursor name;
    if (!cursor_char(&c, '{') || !cursor_until(&c, '}', &name))
        return false;
    row->name = cursor_rest(&name);
    row->command = scan_trimmed(c);
    return true;
}

/*@ requires sound(c);
    assigns \nothing; */
static bool is_name(struct cursor c, bool expects_name, bool is_empty)
{
    size_t size = cursor_left(&c);
    int first = cursor_peek(&c);
    if (first == '/')
        return false;
    return is_empty || (size <= MOST_NAME_BYTES && first != '.' && first != '-' &&
                        (expects_name || (first >= 'A' && first <= 'Z')));
}

/*@ requires sound(c);
    assigns row->name, row->command; */
static void take_name_or_command(struct cursor c, bool expects_name, struct process_row *row)
{
    struct slice text = cursor_rest(&c);
    row->name = is_name(c, expects_name, has_no_memory(row)) ? text : program_of(c);
    if (row->name.size < text.size)
        row->command = text;
}

void command_name_take(struct slice text, bool expects_name, struct process_row *row)
{
    struct cursor c = cursor_of(text);
    skip_tree(&c);
    take_defunct(&c, &row->state);
    struct cursor inner = c;
    bool is_bracketed = take_brackets(&inner, has_no_memory(row));
    row->is_kthread = is_kthread(row, is_bracketed);
    if (is_bracketed)
        row->name = cursor_rest(&inner);
    else if (!take_braced_name(inner, row))
        take_name_or_command(c, expects_name, row);
}
