/* Constants that the recorder shares with the fast path and with observers. */
#ifndef DIAGTRACE_RECORD_LIMITS_H
#define DIAGTRACE_RECORD_LIMITS_H

/* Nothing is mapped below this. It catches null, and a small integer that was passed by value. */
#define LOWEST_ADDRESS 65536

#define SITE_TABLE_BITS 11
#define SITE_HASH_FACTOR 0x61c88647

#endif
