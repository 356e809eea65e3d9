#include "parsers/ftrace/task_state.h"

#define PREEMPTED_AT (TASK_STATE_LETTER_COUNT - 1)
#define PREEMPTED ((uint16_t)BIT(PREEMPTED_AT))

static const char state_letters[] = TASK_STATE_LETTERS;
static const char modern_letters[] = "SDTtXZPI";

// The set that each bit of prev_state stands for.
struct bit_table {
    uint16_t sets[TASK_STATE_BITS];
    size_t listed; // no bit from this one on has a letter
};

/*@ requires bit < 64;
    assigns \nothing; */
static bool has_bit(uint64_t bits, size_t bit)
{
    return bits & BIT(bit);
}

/*@ assigns \nothing; */
static uint16_t set_of(int letter)
{
    /*@ loop invariant 0 <= i <= PREEMPTED_AT;
        loop assigns i;
        loop variant PREEMPTED_AT - i; */
    for (size_t i = 0; i < PREEMPTED_AT; i++)
        if (state_letters[i] == letter)
            return (uint16_t)BIT(i);
    return 0;
}

// What follows the brace in `{ 0x0002, "D" }`.
/*@ requires sound(entry);
    assigns *mask, *letter; */
static bool parse_entry(struct cursor entry, uint64_t *mask, int *letter)
{
    cursor_blanks(&entry);
    if (cursor_literal(&entry, SLICE("0x")) ? !cursor_hex(&entry, mask)
                                            : !cursor_unsigned(&entry, UINT64_MAX, mask))
        return false;
    if (!cursor_literal(&entry, SLICE(", \"")))
        return false;
    *letter = cursor_peek(&entry);
    return true;
}

// A mask that is not a single bit is left out.
/*@ assigns *table; */
static void list_letter(struct bit_table *table, uint64_t mask, int letter)
{
    /*@ loop invariant 0 <= bit <= TASK_STATE_BITS;
        loop assigns bit, *table;
        loop variant TASK_STATE_BITS - bit; */
    for (size_t bit = 0; bit < TASK_STATE_BITS; bit++) {
        if (mask == BIT(bit)) {
            table->sets[bit] = set_of(letter);
            table->listed = MAX(table->listed, bit + 1);
        }
    }
}

/*@ assigns *table; */
static void list_modern_letters(struct bit_table *table)
{
    /*@ loop invariant 0 <= bit < sizeof(modern_letters);
        loop assigns bit, *table;
        loop variant sizeof(modern_letters) - bit; */
    for (size_t bit = 0; bit < sizeof modern_letters - 1; bit++)
        list_letter(table, BIT(bit), modern_letters[bit]);
}

// Every kernel marks preemption with a bit above those that have letters.
/*@ assigns \nothing; */
static uint16_t set_of_bits(const struct bit_table *table, uint64_t bits)
{
    uint16_t set = 0;
    /*@ loop invariant 0 <= bit <= TASK_STATE_BITS;
        loop assigns bit, set;
        loop variant TASK_STATE_BITS - bit; */
    for (size_t bit = 0; bit < TASK_STATE_BITS; bit++)
        if (has_bit(bits, bit))
            set |= bit < table->listed ? table->sets[bit] : PREEMPTED;
    return set;
}

/*@ requires \valid(table);
    assigns \nothing; */
static struct task_state_bits by_digit(const struct bit_table *table)
{
    struct task_state_bits bits;
    /*@ loop invariant 0 <= digit <= 16;
        loop assigns digit, bits;
        loop variant 16 - digit; */
    for (uint64_t digit = 0; digit < 16; digit++) {
        bits.letters[0][digit] = set_of_bits(table, digit);
        bits.letters[1][digit] = set_of_bits(table, digit * 0x10);
        bits.letters[2][digit] = set_of_bits(table, digit * 0x100);
        bits.letters[3][digit] = set_of_bits(table, digit * 0x1000);
    }
    return bits;
}

struct task_state_bits task_state_bits_parse(struct slice print_format)
{
    struct bit_table table = {0};
    struct cursor text = cursor_of(print_format);
    /*@ loop invariant sound(text);
        loop assigns text.at, before, table;
        loop variant text.end - text.at; */
    for (struct cursor before; cursor_until(&text, '{', &before);) {
        uint64_t mask;
        int letter;
        if (parse_entry(text, &mask, &letter))
            list_letter(&table, mask, letter);
    }
    if (table.listed == 0)
        list_modern_letters(&table);
    return by_digit(&table);
}

uint64_t task_state_from_bits(const struct task_state_bits *bits, uint64_t prev_state)
{
    return bits->letters[0][prev_state % 16] | bits->letters[1][prev_state / 0x10 % 16] |
           bits->letters[2][prev_state / 0x100 % 16] | bits->letters[3][prev_state / 0x1000 % 16];
}

// Vendors add letters of their own, which are left out.
/*@ requires sound(*text);
    assigns text->at, *set;
    ensures advanced(\old(*text), *text); */
static bool take_letters(struct cursor *text, uint64_t *set)
{
    /*@ loop invariant advanced(\at(*text, Pre), *text);
        loop assigns text->at, letter, *set;
        loop variant text->end - text->at; */
    for (char letter; cursor_letter(text, &letter);) {
        *set |= set_of(letter);
        if (!cursor_char(text, '|'))
            return true;
    }
    return false;
}

bool task_state_parse(struct cursor *text, uint64_t *state)
{
    struct cursor rest = *text;
    uint64_t letters = 0;
    if (!cursor_char(&rest, 'R') && !take_letters(&rest, &letters))
        return false;
    *state = letters | (cursor_char(&rest, '+') ? PREEMPTED : 0);
    text->at = rest.at;
    return true;
}

struct task_state_text task_state_format(uint64_t state)
{
    struct task_state_text out = {{'R'}};
    size_t size = 0;
    /*@ loop invariant 0 <= i <= PREEMPTED_AT && size <= 2 * i;
        loop assigns i, size, out;
        loop variant PREEMPTED_AT - i; */
    for (size_t i = 0; i < PREEMPTED_AT; i++) {
        if (!has_bit(state, i))
            continue;
        if (size > 0)
            out.text[size++] = '|';
        out.text[size++] = state_letters[i];
    }
    if (has_bit(state, PREEMPTED_AT))
        out.text[MAX(size, 1)] = '+';
    return out;
}
