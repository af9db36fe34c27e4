#include "common/call/aggregate.h"

#include "common/catalog/fields.h"

/* Failures keep their inputs even when other calls no longer do. */
#define MOST_WHOLE_FAILURES 4096
/* Of an argument that may mark a workspace query, only the values -2 to 2 matter, or that it is not
 * zero. Those are the words below this one, so a key has this one for any other. */
#define OTHER_QUERY_WORD 5
/* Entries for call paths alone have no budget, so generated code must not multiply them. */
#define MOST_SOURCES_IN_PATHS 4096
#define ORIGINS (TRACE_ENTRY_ESTIMATED | TRACE_ENTRY_COUNTED | TRACE_ENTRY_REPLAYED)
#define LOSSES (TRACE_ENTRY_SCALARS_DROPPED | TRACE_ENTRY_ARGS_DROPPED)

void aggregate_rule_add_field(struct aggregate_rule *rule, const struct catalog_function *function,
			      const char *family, const struct field *field)
{
	enum status_kind kind =
		field_status_kind(function, family, field->name, field->type, field->role);
	if (kind != STATUS_NONE) {
		rule->status_word = (uint8_t)field->word;
		rule->status_kind = kind;
	}
	if (is_warning_field(field->name, field->type, field->role)) {
		rule->warning_word = (uint8_t)field->word;
		rule->has_warning = true;
	}
	if (field->role != FIELD_INPUT)
		return;
	uint64_t words = field_word_mask(field->type) << field->word;
	if (field->type == FIELD_HANDLE)
		rule->handle_words |= words;
	else if (field->type != FIELD_ADDRESS)
		rule->shape_words |= words;
	if (field_type_is_real(field->type))
		rule->real_words |= words;
	if (is_kernel_field(field->name, field->type, field->role))
		rule->kernel_words |= words;
	if (function && field->catalog_arg >= 0 &&
	    catalog_expression_reads(function->query, (unsigned)field->catalog_arg))
		rule->query_words |= words;
}

static uint64_t kept_words(const struct aggregate_rule *rule, uint32_t flags)
{
	if (flags & TRACE_ENTRY_ARGS_DROPPED)
		return rule->kernel_words;
	if (flags & TRACE_ENTRY_SCALARS_DROPPED)
		return rule->shape_words & ~rule->real_words;
	return rule->shape_words | rule->handle_words;
}

/* Reduces a loss to what the function really loses: one with no real scalars is not marked as
 * having dropped them. */
static uint32_t real_loss(const struct aggregate_rule *rule, uint32_t loss)
{
	uint64_t kept = kept_words(rule, loss);
	if (kept == kept_words(rule, 0))
		return 0;
	return kept == kept_words(rule, TRACE_ENTRY_SCALARS_DROPPED) ? TRACE_ENTRY_SCALARS_DROPPED
								     : loss;
}

/* An input word as the entry stores it. Addresses are those of the entry's first call. A dropped
 * handle is 0, as in a call that has none. */
static uint64_t stored_input(const struct aggregate_call *call, uint32_t flags, unsigned i)
{
	const struct aggregate_rule *rule = call->rule;
	uint64_t lost = kept_words(rule, 0) & ~kept_words(rule, flags) & ~rule->query_words;
	if (i + 1 == rule->input_words)
		return (call->inputs[i] & ~lost) | (lost & rule->shape_words);
	return lost >> i & 1 ? 0 : call->inputs[i];
}

static uint32_t make_key(uint64_t *key, const struct aggregate_entry *parent,
			 const struct aggregate_call *call, uint32_t flags)
{
	const struct aggregate_rule *rule = call->rule;
	uint64_t kept = kept_words(rule, flags);
	uint64_t *out = key;
	*out++ = (uint64_t)(parent ? parent->id : 0) << 32 | flags;
	*out++ = (uint64_t)call->function << 32 | call->module;
	*out++ = call->offset;
	*out++ = call->source;
	for (uint64_t words = kept | rule->query_words; words; words &= words - 1) {
		int i = __builtin_ctzll(words);
		uint64_t word = call->inputs[i];
		*out++ = (kept >> i & 1) || word < OTHER_QUERY_WORD ? word : OTHER_QUERY_WORD;
	}
	if (rule->input_words > 0)
		*out++ = call->inputs[rule->input_words - 1] & (kept | rule->query_words);
	return (uint32_t)(out - key);
}

/* 0 for success. Every positive info is one class, since it may be any row's number. */
static uint64_t status_class(const struct aggregate_call *call)
{
	const struct aggregate_rule *rule = call->rule;
	if (rule->status_kind == STATUS_NONE || !call->outputs)
		return 0;
	if (rule->has_warning && call->outputs[rule->warning_word] != 0)
		return ~call->outputs[rule->warning_word];
	/* A reader takes the status of a call with no outcome to be 0. One that lies in a library's
	 * structure may be unknown instead. */
	if (rule->status_kind == STATUS_SIGNED &&
	    (call->outputs[rule->output_words - 1] >> rule->status_word & 1))
		return UINT64_MAX;
	uint64_t word = call->outputs[rule->status_word];
	if (rule->status_kind == STATUS_SUCCESS)
		return word == 0;
	return rule->status_kind == STATUS_INFO && signed_from_word(word) > 0 ? word_from_signed(1)
									      : word;
}

/* A NaN's place is left out. It may differ in every call, and outcomes have no budget. */
static uint64_t hash_notes(uint64_t hash, const struct aggregate_call *call)
{
	struct byte_reader in = {.next = call->notes, .end = call->notes + call->notes_length};
	while (in.next < in.end) {
		uint8_t tag = *in.next++;
		struct byte_reader payload = bytes_get(&in);
		if (tag == TRACE_NAN) {
			hash = hash_word(hash, varint_get(&payload));
			hash = hash_word(hash, varint_get(&payload));
			payload = bytes_get(&payload);
		}
		hash = hash_bytes(hash_word(hash, tag), payload.next,
				  (size_t)(payload.end - payload.next));
	}
	return hash;
}

static uint32_t add_outcome_to_key(uint64_t *key, uint32_t words, const struct aggregate_call *call)
{
	bool is_unfinished = (call->flags & TRACE_ENTRY_ENDINGS) == TRACE_ENTRY_UNFINISHED;
	key[words++] = status_class(call);
	key[words++] = hash_notes(is_unfinished ? call->start : 0, call);
	return words;
}

static size_t describe(uint8_t *description, uint32_t id, const struct aggregate_entry *parent,
		       const struct aggregate_call *call, uint32_t flags)
{
	const struct aggregate_rule *rule = call->rule;
	bool is_outcome = flags & TRACE_ENTRY_OUTCOME;
	uint8_t *out = varint_put(description, id);
	out = varint_put(out, parent ? parent->id : 0);
	out = varint_put(out, flags | (call->source ? TRACE_ENTRY_HAS_SOURCE : 0));
	out = varint_put(out, call->function);
	out = varint_put(out, call->module);
	out = varint_put(out, call->offset);
	out = varint_put(out, call->start);
	out = varint_put(out, call->ordinal);
	out = varint_put(out, call->stack);
	if (call->source)
		out = varint_put(out, call->source);
	out = varint_put(out, rule->input_words);
	out = varint_put(out, rule->output_words);
	for (unsigned i = 0; i < rule->input_words; i++)
		out = varint_put(out, stored_input(call, flags, i));
	if (!is_outcome)
		return (size_t)(out - description);
	for (unsigned i = 0; i < rule->output_words; i++)
		out = varint_put(out, call->outputs ? call->outputs[i] : 0);
	out = mempcpy(varint_put(out, call->notes_length), call->notes, call->notes_length);
	return (size_t)(out - description);
}

static struct aggregate_entry **find(struct aggregate *aggregate, uint32_t key_words)
{
	uint64_t hash = 0;
	for (uint32_t i = 0; i < key_words; i++)
		hash = hash_word(hash, aggregate->key[i]);
	struct aggregate_entry **link = &aggregate->buckets[hash & (aggregate->bucket_count - 1)];
	while (*link &&
	       ((*link)->key_words != key_words ||
		memcmp((*link)->key, aggregate->key, key_words * sizeof *aggregate->key) != 0))
		link = &(*link)->next;
	return link;
}

static uint16_t level_under(const struct aggregate_entry *parent, const struct aggregate_rule *rule,
			    uint32_t flags)
{
	return (parent ? parent->level : 0) + !(rule->is_region || (flags & TRACE_ENTRY_OUTCOME));
}

/* Gives the link to the call's entry. If there is no such entry yet, the link is NULL and is where
 * to add it. */
static struct aggregate_entry **look_up(struct aggregate *aggregate,
					const struct aggregate_entry *parent,
					const struct aggregate_call *call, uint32_t flags)
{
	aggregate->key_words = make_key(aggregate->key, parent, call, flags);
	if (flags & TRACE_ENTRY_OUTCOME)
		aggregate->key_words =
			add_outcome_to_key(aggregate->key, aggregate->key_words, call);
	return find(aggregate, aggregate->key_words);
}

/* Makes an entry with the key that look_up has just built. */
static struct aggregate_entry *add(struct aggregate *aggregate, struct aggregate_entry *parent,
				   const struct aggregate_call *call, uint32_t flags)
{
	size_t length =
		describe(aggregate->description, aggregate->entry_count + 1, parent, call, flags);
	size_t key_size = aggregate->key_words * sizeof *aggregate->key;
	struct aggregate_entry *entry =
		aggregate->add(aggregate, sizeof *entry + key_size, aggregate->description, length);
	if (!entry)
		return NULL;
	entry->parent = parent;
	entry->rule = call->rule;
	entry->id = ++aggregate->entry_count;
	entry->level = level_under(parent, call->rule, flags);
	entry->key_words = (uint16_t)aggregate->key_words;
	memcpy(entry->key, aggregate->key, key_size);
	return entry;
}

/* Finds or adds the entry for a call path with no arguments. Regions lose their names here, since a
 * program may make a new one for each step. */
static struct aggregate_entry *add_to_path(struct aggregate *aggregate,
					   struct aggregate_entry *path,
					   const struct aggregate_call *call, uint32_t outcome)
{
	uint32_t flags = outcome | real_loss(call->rule, TRACE_ENTRY_ARGS_DROPPED);
	if (call->rule->is_region) {
		aggregate->path_call = *call;
		aggregate->path_call.function = TRACE_POOLED_REGIONS;
		call = &aggregate->path_call;
		flags |= TRACE_ENTRY_ARGS_DROPPED;
	} else if (call->source > MOST_SOURCES_IN_PATHS) {
		aggregate->path_call = *call;
		aggregate->path_call.source = 0;
		call = &aggregate->path_call;
	}
	struct aggregate_entry **link = look_up(aggregate, path, call, flags);
	if (!*link && (*link = add(aggregate, path, call, flags)))
		(*link)->path = *link;
	return *link;
}

/* Rebuilds a call from an entry's key, which holds all that add_to_path needs. */
static const struct aggregate_call *call_of(struct aggregate *aggregate,
					    const struct aggregate_entry *entry, uint64_t start)
{
	const struct aggregate_rule *rule = entry->rule;
	const uint64_t *in = entry->key + 4;
	for (uint64_t words = kept_words(rule, (uint32_t)entry->key[0]) | rule->query_words; words;
	     words &= words - 1)
		aggregate->path_inputs[__builtin_ctzll(words)] = *in++;
	if (rule->input_words > 0)
		aggregate->path_inputs[rule->input_words - 1] = *in;
	aggregate->path_call = (struct aggregate_call){rule,
						       (uint32_t)(entry->key[1] >> 32),
						       (uint32_t)entry->key[1],
						       entry->key[2],
						       start,
						       .source = (uint32_t)entry->key[3],
						       .inputs = aggregate->path_inputs};
	return &aggregate->path_call;
}

/* Gives the entry and its ancestors their `path` entries. It does not recurse, since the program's
 * stack may be small. */
static bool find_path(struct aggregate *aggregate, struct aggregate_entry *entry, uint64_t start)
{
	while (entry && !entry->path) {
		struct aggregate_entry *outermost = entry;
		while (outermost->parent && !outermost->parent->path)
			outermost = outermost->parent;
		outermost->path =
			add_to_path(aggregate, outermost->parent ? outermost->parent->path : NULL,
				    call_of(aggregate, outermost, start),
				    (uint32_t)outermost->key[0] & TRACE_ENTRY_REPLAYED);
		if (!outermost->path)
			return false;
	}
	return true;
}

/* Under a limit on bytes, new entries give up detail at these percentages of the room. Nested calls
 * do so first, and the last of the room is kept for call paths. */
enum {
	NESTED_WHOLE_UNTIL = 25,
	WHOLE_UNTIL = 40,
	EXTRA_WITHOUT_SCALARS = 20,
	WITHOUT_ARGS_UNTIL = 75,
	FAILURES_UNTIL = 85,
};

static bool has_left(const struct aggregate_budget *budget, const uint32_t *count, uint32_t most,
		     unsigned until_percent)
{
	return __atomic_load_n(count, __ATOMIC_RELAXED) < most &&
	       __atomic_load_n(&budget->used_percent, __ATOMIC_RELAXED) < until_percent;
}

/* Gives the counter that a new entry of this kind would be charged to, or NULL if that budget is
 * spent. */
static uint32_t *count_with_room(struct aggregate_budget *budget, unsigned level, uint32_t loss,
				 bool is_failure)
{
	unsigned i = level > AGGREGATE_LEVELS ? AGGREGATE_LEVELS - 1 : level - (level > 0);
	unsigned until =
		(i == 0 ? WHOLE_UNTIL : NESTED_WHOLE_UNTIL) + (loss ? EXTRA_WITHOUT_SCALARS : 0);
	if (loss & TRACE_ENTRY_ARGS_DROPPED) {
		if (has_left(budget, &budget->pools, budget->most_pools, WITHOUT_ARGS_UNTIL))
			return &budget->pools;
	} else if (has_left(budget, &budget->entries[i], budget->most_whole[i] * (loss ? 2 : 1),
			    until)) {
		return &budget->entries[i];
	}
	return is_failure && has_left(budget, &budget->failures, MOST_WHOLE_FAILURES,
				      FAILURES_UNTIL)
		       ? &budget->failures
		       : NULL;
}

/* An entry that exists goes on taking its calls, whatever the budget. */
static struct aggregate_entry *find_or_add(struct aggregate *aggregate,
					   struct aggregate_entry *parent,
					   const struct aggregate_call *call, uint32_t outcome,
					   bool is_failure)
{
	struct aggregate_budget *budget = aggregate->budget;
	for (uint32_t loss = call->flags & LOSSES;;
	     loss = loss ? TRACE_ENTRY_ARGS_DROPPED : TRACE_ENTRY_SCALARS_DROPPED) {
		uint32_t flags = outcome | (loss ? real_loss(call->rule, loss) : 0);
		struct aggregate_entry **link = look_up(aggregate, parent, call, flags);
		if (*link)
			return *link;
		/* A region has no inputs to drop. It is charged as an entry without arguments,
		 * which leaves the budget for shapes to real calls. */
		uint32_t cost = call->rule->is_region ? TRACE_ENTRY_ARGS_DROPPED : loss;
		uint32_t *count = count_with_room(budget, level_under(parent, call->rule, flags),
						  cost, is_failure);
		if (count) {
			*link = add(aggregate, parent, call, flags);
			__atomic_fetch_add(count, *link != NULL, __ATOMIC_RELAXED);
			return *link;
		}
		if (cost & TRACE_ENTRY_ARGS_DROPPED)
			break;
	}
	if (!find_path(aggregate, parent, call->start))
		return NULL;
	return add_to_path(aggregate, parent ? parent->path : NULL, call, outcome);
}

struct aggregate_entry *aggregate_place(struct aggregate *aggregate, struct aggregate_entry *caller,
					const struct aggregate_call *call)
{
	return find_or_add(aggregate, caller, call, call->flags & ORIGINS, false);
}

struct aggregate_entry *aggregate_place_failing(struct aggregate *aggregate,
						struct aggregate_entry *caller,
						const struct aggregate_call *call)
{
	return find_or_add(aggregate, caller, call, call->flags & ORIGINS, true);
}

struct aggregate_entry *aggregate_outcome(struct aggregate *aggregate,
					  struct aggregate_entry *place,
					  const struct aggregate_call *call)
{
	uint32_t ending = call->flags & TRACE_ENTRY_ENDINGS;
	if (!ending && call->notes_length == 0 && status_class(call) == 0)
		return place;
	return find_or_add(aggregate, place, call,
			   TRACE_ENTRY_OUTCOME | ending | (call->flags & ORIGINS), true);
}
