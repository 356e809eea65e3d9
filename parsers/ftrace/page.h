// Ring-buffer pages, as per_cpu/cpuN/trace_pipe_raw gives them.
#pragma once

#include "parsers/ftrace/format.h"
#include "parsers/ftrace/integer.h"

struct page {
    uint64_t ts_ns; // the page's start, and then the time of the last record read
    bool follows_loss;
    uint64_t lost_events; // 0 if the kernel had no room to say
    bool big_endian;
    struct cursor records;
};

struct page_record {
    uint64_t ts_ns;
    struct slice bytes;
};

// Takes the next page off a stream of them; the last may be short. False at the end.
/*@ requires sound(*stream);
    assigns stream->at, *bytes;
    ensures stepped(\old(*stream), *stream, \result);
    ensures \result ==> readable(*bytes); */
bool page_take(struct cursor *stream, const struct page_layout *layout, struct slice *bytes);

/*@ requires readable(bytes) && valid_width(layout->word_bytes);
    assigns *out, *error;
    ensures \result == 0 ==> sound(out->records); */
MUST_CHECK int page_open(struct slice bytes, const struct page_layout *layout, struct page *out,
                         struct parse_error *error);

// An iterator over the data records. Nothing after an error can be read.
/*@ requires \valid(page) && sound(page->records);
    assigns page->records.at, page->ts_ns, *out, *error;
    ensures sound(page->records);
    ensures \result > 0 ==> \old(page->records.at) < page->records.at && readable(out->bytes); */
MUST_CHECK int page_next(struct page *page, struct page_record *out, struct parse_error *error);

// For pages that come with no word on their byte order: whether more of them are well formed
// when read as big-endian.
/*@ requires readable(pages) && valid_width(layout->word_bytes);
    assigns \nothing; */
bool pages_look_big_endian(struct slice pages, const struct page_layout *layout);
