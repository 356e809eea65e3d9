#include "parsers/ftrace/marker.h"

#include "parsers/cursor.h"

// After the phase and the process id come names, and then perhaps a number.
static const struct {
    char phase;
    uint8_t names;
    bool has_number;
} forms[] = {
    {'B', 0, false}, {'I', 1, false}, {'N', 2, false}, {'C', 1, true}, {'S', 1, true},
    {'F', 1, true},  {'G', 2, true},  {'H', 1, true},  {'H', 2, true},
};

/*@ requires sound(*text);
    assigns text->at; */
static bool ends_part(struct cursor *text)
{
    return cursor_at_end(text) || cursor_char(text, '|');
}

/*@ requires sound(*text);
    assigns text->at;
    ensures sound(*text); */
static bool take_name(struct cursor *text)
{
    struct cursor name = *text;
    if (!cursor_until(text, '|', &name))
        cursor_skip(text, cursor_left(text));
    return !cursor_at_end(&name);
}

/*@ requires sound(text) && form < sizeof(forms) / sizeof(forms[0]);
    assigns \nothing; */
static bool has_form(struct cursor text, size_t form)
{
    uint64_t pid;
    int64_t number;
    if (!cursor_char(&text, forms[form].phase) || !cursor_char(&text, '|') ||
        !cursor_unsigned(&text, INT32_MAX, &pid) || !cursor_char(&text, '|'))
        return false;
    /*@ loop invariant 0 <= i <= forms[form].names;
        loop invariant sound(text);
        loop assigns i, text.at;
        loop variant forms[form].names - i; */
    for (unsigned i = 0; i < forms[form].names; i++)
        if (!take_name(&text))
            return false;
    return !forms[form].has_number ||
           (cursor_signed(&text, INT64_MIN, INT64_MAX, &number) && ends_part(&text));
}

bool marker_is_atrace(struct slice text)
{
    struct cursor marker = cursor_of(text);
    /*@ loop invariant 0 <= form;
        loop assigns form;
        loop variant sizeof(forms) / sizeof(forms[0]) - form; */
    for (size_t form = 0; form < COUNT_OF(forms); form++)
        if (has_form(marker, form))
            return true;
    return cursor_char(&marker, 'E') && ends_part(&marker);
}

bool marker_is_lmkd_kill(struct slice text, int32_t *pid, int64_t *reason)
{
    struct cursor marker = cursor_of(text);
    char phase;
    uint64_t number;
    if (!cursor_letter(&marker, &phase) || !cursor_char(&marker, '|') ||
        !cursor_unsigned(&marker, INT32_MAX, &number) || !cursor_char(&marker, '|'))
        return false;
    bool has_prefix = (phase == 'C' && cursor_literal(&marker, SLICE("kill_one_process|"))) ||
                      (phase == 'B' && cursor_literal(&marker, SLICE("lmk,"))) ||
                      (phase == 'N' && cursor_literal(&marker, SLICE("lowmemorykiller|lmk,")));
    if (!has_prefix || !cursor_unsigned(&marker, INT32_MAX, &number) || number == 0)
        return false;
    int64_t why = -1;
    if (phase == 'C'
            ? !ends_part(&marker)
            : !cursor_char(&marker, ',') || !cursor_signed(&marker, INT32_MIN, INT32_MAX, &why))
        return false;
    *pid = (int32_t)number;
    *reason = why;
    return true;
}
