/* Adding to a checksum so that different sequences of items give different bytes. */
#ifndef VERIFY_DIGEST_H
#define VERIFY_DIGEST_H
#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline void digest_number(GChecksum *sum, uint64_t number)
{
    g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static inline void digest_bytes(GChecksum *sum, const void *bytes, size_t length)
{
    digest_number(sum, length);
    g_checksum_update(sum, bytes, (gssize)length);
}

static inline void digest_text(GChecksum *sum, const char *text)
{
    digest_bytes(sum, text, strlen(text));
}
#endif
