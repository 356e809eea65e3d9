#include "parsers/ftrace/text_syscall.h"

#include "parsers/cursor.h"

// Numbers are hexadecimal, with or without 0x.
/*@ requires sound(text);
    assigns \nothing; */
static struct event_value value_of(struct slice name, struct cursor text, enum value_kind kind)
{
    struct event_value number = {.name = name, .kind = kind};
    struct cursor digits = text;
    cursor_literal(&digits, SLICE("0x"));
    if (cursor_hex(&digits, &number.number) && cursor_only_space(&digits))
        return number;
    return (struct event_value){.name = name, .text = cursor_rest(&text), .kind = VALUE_TEXT};
}

/*@ requires sound(text);
    assigns \nothing; */
static struct event_value argument_of(struct cursor text)
{
    struct cursor name;
    cursor_blanks(&text);
    if (!cursor_until(&text, ':', &name))
        return value_of(SLICE("text"), text, VALUE_UNSIGNED);
    cursor_blanks(&text);
    return value_of(cursor_rest(&name), text, VALUE_UNSIGNED);
}

bool text_syscall_parse(struct slice body, struct event *event)
{
    struct cursor text = cursor_of(body);
    struct cursor list;
    size_t count = 0;
    if (cursor_literal(&text, SLICE(" -> "))) {
        event->values[count++] = value_of(SLICE("ret"), text, VALUE_SIGNED);
    } else if (cursor_char(&text, '(') && cursor_until_last(&text, ')', &list)) {
        /*@ loop invariant sound(list);
            loop invariant count < LIMIT_EVENT_FIELDS;
            loop assigns list.at, one, count, event->values[0 .. LIMIT_EVENT_FIELDS - 1];
            loop variant list.end - list.at; */
        for (struct cursor one; count < LIMIT_EVENT_FIELDS - 1 && cursor_until(&list, ',', &one);)
            event->values[count++] = argument_of(one);
        if (!cursor_at_end(&list))
            event->values[count++] = argument_of(list);
    } else {
        return false;
    }
    event->type = NULL;
    event->role = ROLE_NONE;
    event->value_count = count;
    return true;
}
