#include "tests/unit/scenes/facts.h"

#include "base/buffer.h"

#include <stdio.h>

struct fact {
    const char *key;
    bool is_text;
    bool known;
    int64_t number;
    struct buffer text;
};

struct subject_facts {
    char name[96];
    LIST(struct fact) facts;
};

static LIST(struct subject_facts) subjects;
static size_t current;

static size_t place_of(struct slice name)
{
    size_t at = 0;
    while (at < subjects.count && !slice_equals(slice_of(subjects.items[at].name), name))
        at++;
    return at;
}

void facts_about(const char *format, ...)
{
    struct subject_facts subject = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject.name, sizeof subject.name, format, arguments);
    va_end(arguments);
    current = place_of(slice_of(subject.name));
    if (current == subjects.count)
        assert_ok(LIST_PUSH(&subjects, subject));
}

static struct fact *obtain_fact(const char *key)
{
    struct subject_facts *subject = &subjects.items[current];
    for (size_t i = 0; i < subject->facts.count; i++)
        if (strcmp(subject->facts.items[i].key, key) == 0)
            return &subject->facts.items[i];
    assert_ok(LIST_PUSH(&subject->facts, (struct fact){.key = key}));
    return &subject->facts.items[subject->facts.count - 1];
}

void fact_optional(const char *key, bool known, int64_t value)
{
    struct fact *fact = obtain_fact(key);
    fact->known = known;
    fact->number = value;
}

void fact_number(const char *key, int64_t value)
{
    fact_optional(key, true, value);
}

void fact_list(const char *key)
{
    obtain_fact(key)->is_text = true;
}

void fact_text(const char *key, struct slice text)
{
    fact_list(key);
    assert_ok(buffer_assign(&obtain_fact(key)->text, text));
}

void fact_add(const char *key, const char *format, ...)
{
    char item[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    fact_list(key);
    struct buffer *list = &obtain_fact(key)->text;
    assert_ok(buffer_printf(list, "%s%s", list->size > 0 ? "," : "", item));
}

void facts_expect(struct slice subject)
{
    size_t at = place_of(subject);
    expect_number("exists", at < subjects.count);
    for (size_t i = 0; at < subjects.count && i < subjects.items[at].facts.count; i++) {
        const struct fact *fact = &subjects.items[at].facts.items[i];
        if (fact->is_text)
            expect_text(fact->key, buffer_slice(&fact->text));
        else
            expect_optional(fact->key, fact->known, fact->number);
    }
}

void facts_check(void)
{
    facts_expect(word_text(0));
}

void facts_forget(void)
{
    while (subjects.count > 0) {
        struct subject_facts *subject = &subjects.items[--subjects.count];
        for (size_t i = 0; i < subject->facts.count; i++)
            buffer_done(&subject->facts.items[i].text);
        free(subject->facts.items);
    }
}
