/* Constants that the recorder shares with the fast path and with observers. */
#ifndef DIAGTRACE_RECORD_LIMITS_H
#define DIAGTRACE_RECORD_LIMITS_H

/* Nothing is mapped below this address. An argument that should be a pointer, but is null or a
 * small integer passed by mistake, is recorded as unknown and not read. */
#define LOWEST_ADDRESS 65536

#define SITE_TABLE_BITS 11
#define SITE_HASH_FACTOR 0x61c88647

#endif
