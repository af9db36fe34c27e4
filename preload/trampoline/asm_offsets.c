/* The offsets and constants that the assembly needs. This file is compiled only as far as assembly
 * text, and the Makefile turns each "->NAME VALUE" in that text into a line of asm_offsets.h. */
#include <stddef.h>

#include "record/counting/paths.h"
#include "record/fast_path.h"
#include "runtime/mapping.h"
#include "runtime/safe_read.h"
#include "runtime/settings.h"
#include "runtime/span/leader.h"
#include "trampoline/thunks.h"

#define VALUE(name, value) __asm__ volatile("\n.ascii \"->" #name " %c0\"" : : "i"(value))
#define CONSTANT(name) __asm__ volatile("\n.ascii \"->" #name " %c0\"" : : "i"(name))
#define OFFSET(name, type, member) VALUE(name, offsetof(struct type, member))

_Static_assert(offsetof(struct thread, frames) ==
		       offsetof(struct thread, no_frame) + sizeof(struct frame),
	       "the fast path looks at the frame below the first");

void for_all_trampolines(void)
{
	OFFSET(SAVED_VECTOR, saved_call, vector);
	OFFSET(SAVED_INTEGER, saved_call, integer);
	OFFSET(SAVED_RESULT_INTEGER, saved_call, result_integer);
	OFFSET(SAVED_RESULT_VECTOR, saved_call, result_vector);
	OFFSET(SAVED_HOOK, saved_call, hook);
	OFFSET(SAVED_SIZE, saved_call, frame_pointer);
#ifdef __x86_64__
	OFFSET(SAVED_VARIADIC_COUNT, saved_call, variadic_count);
#else
	OFFSET(SAVED_RESULT_ADDRESS, saved_call, result_address);
#endif
	OFFSET(HOOK_ENTRY, hook, entry);
	OFFSET(HOOK_TARGET, hook, target);
	OFFSET(HOOK_SPEC, hook, spec);
	OFFSET(HOOK_STACK_WORDS, hook, stack_words);
	OFFSET(HOOK_WAS_CALLED_DIRECTLY, hook, was_called_directly);
	VALUE(HOOK_SIZE, sizeof(struct hook));
	CONSTANT(THUNK_COUNT);
	CONSTANT(CALL_RECORDED);
	CONSTANT(CALL_FOLLOWED);
}

void for_the_fast_path(void)
{
	OFFSET(THREAD_CURSOR, thread, chunk.cursor);
	OFFSET(THREAD_LIMIT, thread, limit);
	OFFSET(THREAD_LAST_TICKS, thread, last_ticks);
	OFFSET(THREAD_SLOW_PATH_DUE, thread, slow_path_due);
	OFFSET(THREAD_BUSY, thread, busy);
	OFFSET(THREAD_DEPTH, thread, depth);
	OFFSET(THREAD_SITE_TABLE, thread, site_table);
	OFFSET(THREAD_NO_FRAME, thread, no_frame);
	OFFSET(THREAD_SITE_ARENA, thread, site_arena);
	OFFSET(FRAME_SAVED, frame, saved);
	OFFSET(FRAME_SPEC, frame, spec);
	OFFSET(FRAME_SITE, frame, site);
	OFFSET(FRAME_START, frame, start);
	OFFSET(FRAME_LEVEL, frame, level);
	OFFSET(FRAME_NAME, frame, name);
	OFFSET(FRAME_INPUTS, frame, inputs);
	VALUE(FRAME_SIZE, sizeof(struct frame));
	OFFSET(SITE_RETURN_ADDRESS, site, return_address);
	OFFSET(SITE_SOURCE, site, source);
	OFFSET(SITE_RAW_SPEC, site, raw_spec);
	OFFSET(SITE_REPEAT_TAG, site, repeat_tag);
	OFFSET(SITE_HANDLE, site, handle);
	OFFSET(SITE_HANDLE_CHANGES, site, handle_changes);
	OFFSET(SITE_WORDS, site, words);
	OFFSET(SPEC_CODE, arg_spec, fast.code);
	OFFSET(SPEC_OFFSETS, arg_spec, fast.offsets);
	OFFSET(SPEC_NAME, arg_spec, fast.name);
	OFFSET(SPEC_FIRST_OUTPUT, arg_spec, fast.first_output);
	OFFSET(WATCH_CHANGES, leader_watch, changes);
	OFFSET(WATCH_SEEN, leader_watch, seen);
	OFFSET(SENTINEL_WORD, sentinel, word);
	OFFSET(SENTINEL_EXPECTED, sentinel, expected);
	OFFSET(SETTINGS_LEVELS, settings, levels);
	CONSTANT(TRACE_MAX_DEPTH);
	CONSTANT(TRACE_LEAVE_SAME);
	CONSTANT(LOWEST_ADDRESS);
	CONSTANT(SMALLEST_PAGE);
	CONSTANT(DESCRIPTOR_SIZE);
	CONSTANT(DESCRIPTOR_DIGEST_FACTOR);
	CONSTANT(SITE_TABLE_BITS);
	CONSTANT(SITE_HASH_FACTOR);
}

void for_counting(void)
{
	OFFSET(THREAD_SCOPE, thread, scope);
	OFFSET(THREAD_COUNTED_DEPTH, thread, counted_depth);
	OFFSET(FRAME_PATH, frame, path);
	OFFSET(FRAME_HAS_COUNTED_CALLS, frame, has_counted_calls);
	OFFSET(THREAD_PATHS, thread, paths);
	OFFSET(TABLE_ROOT, path_table, root);
	OFFSET(TABLE_POLL_POSITION, path_table, poll.position);
	OFFSET(TABLE_POLL_COUNTER, path_table, poll.counter);
	OFFSET(TABLE_POLL_START, path_table, poll.start);
	OFFSET(PATH_SAVED, call_path, saved);
	OFFSET(PATH_SPEC, call_path, spec);
	OFFSET(PATH_LEVEL, call_path, level);
	OFFSET(PATH_NAME, call_path, name);
	OFFSET(PATH_SITES, call_path, sites);
	OFFSET(PATH_STATUS_OFFSET, call_path, status_offset);
	OFFSET(PATH_REAL_OFFSET, call_path, real_offset);
	OFFSET(PATH_REAL_DISPLACEMENT, call_path, real_displacement);
	OFFSET(PATH_REAL_MASK, call_path, real_mask);
	OFFSET(PATH_SITE_NEXT, path_site, next);
	OFFSET(PATH_SITE_RETURN_ADDRESS, path_site, return_address);
	OFFSET(PATH_SITE_SPEC, path_site, spec);
	OFFSET(PATH_SITE_PATH, path_site, path);
	OFFSET(PATH_SITE_COUNTER, path_site, counter);
	OFFSET(PATH_SITE_CALLS_UNTIL_TIMED, path_site, calls_until_timed);
	OFFSET(PATH_SITE_CALLS_UNTIL_TRIAL, path_site, calls_until_trial);
	OFFSET(PATH_SITE_POLLS_UNTIL, path_site, polls_until);
	OFFSET(PATH_SITE_SIZE_OFFSETS, path_site, size_offsets);
	OFFSET(PATH_SITE_RANGES, path_site, ranges);
	OFFSET(RANGE_LOW, size_range, low);
	OFFSET(RANGE_SPAN, size_range, span);
	OFFSET(COUNTER_CALLS, trace_counter, calls);
	OFFSET(COUNTER_TIMED_CALLS, trace_counter, timed_calls);
	OFFSET(COUNTER_TICKS, trace_counter, ticks);
	OFFSET(SPEC_STATUS, arg_spec, counting.status);
	OFFSET(SPEC_REAL, arg_spec, counting.real);
	OFFSET(CHECK_MASK, output_check, mask);
	OFFSET(CHECK_OFFSET, output_check, offset);
	OFFSET(CHECK_DISPLACEMENT, output_check, displacement);
	OFFSET(CHECK_INDIRECT, output_check, indirect);
	VALUE(RANGE_SIZE, sizeof(struct size_range));
	VALUE(COUNTING_CODE_SIZE, sizeof(struct counting_code));
	CONSTANT(SITE_BUCKET_BITS);
	CONSTANT(MOST_SIZES);
	CONSTANT(CHECKS_A_RESULT);
	CONSTANT(TRACE_COUNTED_INSIDE);
}
