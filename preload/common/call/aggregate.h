/* Which calls of a thread share one entry in a summary: those with the same caller's entry, call
 * site and inputs. As the entries use up their budget, new ones drop first their real scalars and
 * then all their arguments. The preload and `reduce` share this logic, and each stores the entries
 * in its own way. */
#ifndef DIAGTRACE_COMMON_CALL_AGGREGATE_H
#define DIAGTRACE_COMMON_CALL_AGGREGATE_H

#include "common/call/call.h"
#include "common/format/trace_encoding.h"

#define AGGREGATE_MAX_NOTES 160
#define AGGREGATE_MAX_KEY_WORDS (TRACE_MAX_WORDS + 7)
#define AGGREGATE_MAX_DESCRIPTION \
	((2 * TRACE_MAX_WORDS + 13) * VARINT_MAX_SIZE + AGGREGATE_MAX_NOTES)

/* The role of each word of a function's calls. Each mask has a bit for each input word. */
struct aggregate_rule {
	uint64_t shape_words;
	uint64_t real_words;
	uint64_t handle_words;
	uint64_t kernel_words;
	uint64_t query_words;
	uint8_t input_words;
	uint8_t output_words;
	uint8_t status_word;
	uint8_t status_kind;
	uint8_t warning_word;
	bool has_warning;
	bool is_error_handler;
	bool is_region;
};

/* `function` may be NULL. */
void aggregate_rule_add_field(struct aggregate_rule *rule, const struct catalog_function *function,
			      const char *family, const struct field *field);

/* Ids and times are those of the trace. */
struct aggregate_call {
	const struct aggregate_rule *rule;
	uint32_t function;
	uint32_t module;
	uint64_t offset;
	uint64_t start;
	uint64_t ordinal;
	uint32_t stack;
	uint32_t source; /* or 0 */
	uint32_t flags;	 /* how it ended, and which inputs it has already dropped */
	const uint64_t *inputs;
	const uint64_t *outputs; /* or NULL */
	size_t notes_length;
	uint8_t notes[AGGREGATE_MAX_NOTES]; /* its NaN and operand records */
};

struct aggregate_entry {
	struct aggregate_entry *next;
	void *sums;
	struct aggregate_entry *parent;
	struct aggregate_entry *path; /* the entry for its call path with no arguments, or NULL */
	const struct aggregate_rule *rule;
	uint32_t id;
	uint16_t level;
	uint16_t key_words;
	uint64_t key[];
};

/* Three levels have separate budgets: the program's own calls, their callees, and all deeper calls.
 * So one LAPACK driver's many inner shapes cannot crowd out the program's. */
#define AGGREGATE_LEVELS 3

/* Shared by the threads of a process. */
struct aggregate_budget {
	/* Entries that keep all their inputs. As many again may follow with their scalars
	 * dropped. */
	uint32_t most_whole[AGGREGATE_LEVELS];
	/* Entries with their arguments dropped. Beyond these, callers' arguments are dropped
	 * too. */
	uint32_t most_pools;
	uint32_t entries[AGGREGATE_LEVELS];
	uint32_t pools;
	uint32_t failures;
	uint32_t used_percent; /* of the bytes that the entries may take, if those are limited */
};

static inline void aggregate_budget_note_use(struct aggregate_budget *budget, unsigned percent)
{
	__atomic_store_n(&budget->used_percent, percent, __ATOMIC_RELAXED);
}

struct aggregate {
	struct aggregate_entry **buckets;
	uint32_t bucket_count; /* a power of two */
	uint32_t entry_count;
	struct aggregate_budget *budget;
	/* Stores a description, and gives `size` zeroed bytes with `sums` set; or NULL. */
	struct aggregate_entry *(*add)(struct aggregate *aggregate, size_t size,
				       const uint8_t *description, size_t length);
	/* Scratch space, kept here because the program's stack may be small. */
	uint32_t key_words;
	uint64_t key[AGGREGATE_MAX_KEY_WORDS];
	struct aggregate_call path_call;
	uint64_t path_inputs[TRACE_MAX_WORDS];
	uint8_t description[AGGREGATE_MAX_DESCRIPTION];
};

/* The entry that a call's callees go under, and that the call counts in if it succeeds. `caller` is
 * NULL for the program's own calls. This function and the next two give NULL when `add` fails. */
struct aggregate_entry *aggregate_place(struct aggregate *aggregate, struct aggregate_entry *caller,
					const struct aggregate_call *call);

/* The same for a call that is known to be failing, whose inputs are worth more. */
struct aggregate_entry *aggregate_place_failing(struct aggregate *aggregate,
						struct aggregate_entry *caller,
						const struct aggregate_call *call);

/* The entry that a finished call counts in: `place` if it succeeded, or else one for its
 * outcome. */
struct aggregate_entry *aggregate_outcome(struct aggregate *aggregate,
					  struct aggregate_entry *place,
					  const struct aggregate_call *call);

static inline void trace_sums_add(struct trace_sums *sum, const struct trace_sums *part)
{
	if (part->calls == 0)
		return;
	if (sum->calls == 0 || part->min_ticks < sum->min_ticks)
		sum->min_ticks = part->min_ticks;
	if (part->max_ticks > sum->max_ticks)
		sum->max_ticks = part->max_ticks;
	if (part->last_start > sum->last_start)
		sum->last_start = part->last_start;
	sum->calls += part->calls;
	sum->ticks += part->ticks;
}

#endif
