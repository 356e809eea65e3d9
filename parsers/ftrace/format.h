// events/GROUP/NAME/format and events/header_page: where things are in a record and in a page.
#pragma once

#include "base/input_limits.h"
#include "parsers/cursor.h"

enum field_shape {
    FIELD_SCALAR,
    FIELD_ARRAY,    // in place; one of size 0 runs to the end of the record
    FIELD_DATA_LOC, // a word that gives an array's length, and its offset in the record
    FIELD_REL_LOC,  // the same, with the offset counted from the end of the word
};

struct format_field {
    struct slice name;
    struct slice type; // of the elements, for an array
    enum field_shape shape;
    uint32_t offset;
    uint32_t size;
    uint32_t length; // of a FIELD_ARRAY; 0 if it is not given as a number
    bool is_signed;
};

struct event_format {
    struct slice name;
    uint16_t id;
    struct slice print_format;
    size_t field_count;
    struct format_field fields[LIMIT_EVENT_FIELDS];
};

/*@ predicate named(struct format_field f) = readable(f.name) && readable(f.type);

    predicate parsed(struct event_format f) =
        readable(f.name) && readable(f.print_format) && f.field_count <= LIMIT_EVENT_FIELDS &&
        \forall integer i; 0 <= i < f.field_count ==> named(f.fields[i]); */

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> parsed(*out); */
MUST_CHECK int event_format_parse(struct slice input, struct event_format *out,
                                  struct parse_error *error);

// All zero if there is none: a field that is there has a name.
/*@ requires parsed(*format) && readable(name);
    assigns \nothing;
    ensures named(\result); */
struct format_field event_format_field(const struct event_format *format, struct slice name);

struct page_layout {
    uint32_t page_bytes;
    uint32_t commit_offset;
    uint32_t word_bytes; // of the commit field and of the count of lost events
    uint32_t data_offset;
    bool big_endian; // the file does not say: this is left false
};

/*@ requires readable(header_page);
    assigns *out, *error;
    ensures \result == 0 ==> out->word_bytes == 4 || out->word_bytes == 8; */
MUST_CHECK int page_layout_parse(struct slice header_page, struct page_layout *out,
                                 struct parse_error *error);
