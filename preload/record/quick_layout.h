/* Where the quick trampoline finds things. quick.c holds these against the structures. */
#ifndef DIAGTRACE_QUICK_LAYOUT_H
#define DIAGTRACE_QUICK_LAYOUT_H

/* Nothing is mapped down here. It catches null, and a small integer that was passed by value. */
#define LOWEST_ADDRESS 65536

#define SITE_TABLE_BITS 11
#define SITE_HASH_FACTOR 0x61c88647

#define THREAD_LIMIT 0
#define THREAD_LAST_TICKS 8
#define THREAD_UPKEEP_DUE 16
#define THREAD_BUSY 24
#define THREAD_DEPTH 32
#define THREAD_CURSOR 40
#define THREAD_SITE_TABLE 192
#define THREAD_NO_FRAME (THREAD_SITE_TABLE + (2 << SITE_TABLE_BITS))
#define THREAD_SITE_ARENA (THREAD_NO_FRAME + (1 + MOST_FRAMES) * FRAME_SIZE)

#define MOST_FRAMES 256
#define FRAME_SAVED 0
#define FRAME_PLAN 8
#define FRAME_SITE 16
#define FRAME_START 32
#define FRAME_LEVEL 40
#define FRAME_NAME 44
#define FRAME_INPUTS 72
#define FRAME_SIZE 624

#define SITE_RETURN_ADDRESS 8
#define SITE_RAW_PLAN 16
#define SITE_REPEAT_TAG 28
#define SITE_WORDS 32

#define PLAN_NAME 0
#define PLAN_FIRST_OUTPUT 4
#define PLAN_OFFSETS 8
#define PLAN_CODE 88

#define SENTINEL_WORD 0
#define SENTINEL_EXPECTED 8

#define SETTINGS_LEVELS 40

#define TAG_OF_SAME_RETURN 1

#endif
