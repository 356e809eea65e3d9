// The only contracts that Eva is given.

#include <stddef.h>

/*@ requires \initialized((char *)bytes + (0 .. size - 1));
    assigns \nothing; */
void must_be_set(const void *bytes, size_t size);

/*@ assigns ((char *)bytes)[0 .. size - 1] \from \nothing;
    ensures \initialized((char *)bytes + (0 .. size - 1)); */
void set_to_any(void *bytes, size_t size);
