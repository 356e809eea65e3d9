#include "parsers/logs/table_size.h"

#include "parsers/logs/scan.h"

// A point or a comma must have digits after it.
/*@ requires sound(*c);
    assigns c->at, *thousandths;
    ensures advanced(\old(*c), *c); */
static bool take_fraction(struct cursor *c, uint64_t *thousandths)
{
    *thousandths = 0;
    if (!cursor_char(c, '.') && !cursor_char(c, ','))
        return true;
    size_t start = c->at;
    /*@ loop invariant start <= c->at <= c->end;
        loop assigns c->at, *thousandths, place;
        loop variant c->end - c->at; */
    for (uint64_t place = 100; c->at < c->end && byte_is_digit(c->data[c->at]); place /= 10)
        *thousandths += place * (uint64_t)(c->data[c->at++] - '0');
    return c->at > start;
}

/*@ requires sound(*c);
    assigns c->at, *unit_kb;
    ensures advanced(\old(*c), *c); */
static void scan_unit(struct cursor *c, uint64_t *unit_kb)
{
    static const char small[] = "kmgtp";
    static const char capital[] = "KMGTP";
    int letter = cursor_peek(c);
    if (letter < 'A')
        return;
    /*@ loop invariant i < sizeof(small);
        loop assigns i;
        loop variant sizeof(small) - i; */
    for (unsigned i = 0; i < sizeof small - 1; i++) {
        if (letter == small[i] || letter == capital[i]) {
            *unit_kb = BIT(10 * i);
            c->at++;
            return;
        }
    }
}

bool table_size_scan(struct cursor *c, uint64_t unit_kb, uint64_t *kb)
{
    struct cursor ahead = *c;
    uint64_t whole;
    uint64_t thousandths;
    if (!cursor_unsigned(&ahead, SCAN_MAX_KB, &whole) || !take_fraction(&ahead, &thousandths))
        return false;
    uint64_t unit = unit_kb;
    scan_unit(&ahead, &unit);
    if (unit == 0 || unit > BIT(50) || whole >= SCAN_MAX_KB / unit)
        return false;
    *kb = whole * unit + (thousandths * unit + 500) / 1000;
    if (cursor_char(&ahead, 'B'))
        *kb /= KIB;
    c->at = ahead.at;
    return true;
}
