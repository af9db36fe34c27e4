#include "common/call/aggregate.h"

#include "common/catalog/fields.h"

/* Failures keep their inputs even when other calls no longer do. */
#define MOST_WHOLE_FAILURES 4096
/* Queries are told by a word that stands for -2 to 2, or by one that is not zero. */
#define LARGEST_TELLING_WORD 5
#define LOSSES (TRACE_ENTRY_BLURRED | TRACE_ENTRY_POOLED)

void tally_rule_add_field(struct tally_rule *rule, const struct catalog_function *function,
			  const char *family, const struct field *field)
{
	if (is_status_field(family, field->name, field->type, field->role)) {
		rule->status_word = (uint8_t)field->word;
		rule->status_type = (uint8_t)field->type;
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

static uint64_t kept_words(const struct tally_rule *rule, uint32_t flags)
{
	if (flags & TRACE_ENTRY_POOLED)
		return rule->kernel_words;
	if (flags & TRACE_ENTRY_BLURRED)
		return rule->shape_words & ~rule->real_words;
	return rule->shape_words | rule->handle_words;
}

/* A function that has nothing to lose is not marked as having lost it. */
static uint32_t real_loss(const struct tally_rule *rule, uint32_t loss)
{
	uint64_t kept = kept_words(rule, loss);
	if (kept == kept_words(rule, 0))
		return 0;
	return kept == kept_words(rule, TRACE_ENTRY_BLURRED) ? TRACE_ENTRY_BLURRED : loss;
}

/* An address is the first call's. A handle that is left out is 0, as for a call without one. */
static uint64_t stored_input(const struct tally_call *call, uint32_t flags, unsigned i)
{
	const struct tally_rule *rule = call->rule;
	uint64_t lost = kept_words(rule, 0) & ~kept_words(rule, flags) & ~rule->query_words;
	if (i + 1 == rule->input_words)
		return (call->inputs[i] & ~lost) | (lost & rule->shape_words);
	return lost >> i & 1 ? 0 : call->inputs[i];
}

static uint32_t make_key(uint64_t *key, const struct tally_entry *parent,
			 const struct tally_call *call, uint32_t flags)
{
	const struct tally_rule *rule = call->rule;
	uint64_t kept = kept_words(rule, flags);
	uint64_t *out = key;
	*out++ = (uint64_t)(parent ? parent->id : 0) << 32 | flags;
	*out++ = (uint64_t)call->function << 32 | call->module;
	*out++ = call->offset;
	for (uint64_t words = kept | rule->query_words; words; words &= words - 1) {
		int i = __builtin_ctzll(words);
		uint64_t word = call->inputs[i];
		*out++ = (kept >> i & 1) || word < LARGEST_TELLING_WORD ? word
									: LARGEST_TELLING_WORD;
	}
	if (rule->input_words > 0)
		*out++ = call->inputs[rule->input_words - 1] & (kept | rule->query_words);
	return (uint32_t)(out - key);
}

/* Every positive info is one outcome, since it may be any row's number. */
static uint64_t status_class(const struct tally_call *call)
{
	const struct tally_rule *rule = call->rule;
	uint64_t word = rule->status_type && call->outputs ? call->outputs[rule->status_word] : 0;
	return rule->status_type == FIELD_SIGNED && signed_from_word(word) > 0 ? word_from_signed(1)
									       : word;
}

static uint32_t add_outcome_to_key(uint64_t *key, uint32_t words, const struct tally_call *call)
{
	bool is_unfinished = (call->flags & TRACE_ENTRY_ENDINGS) == TRACE_ENTRY_UNFINISHED;
	key[words++] = status_class(call);
	key[words++] = hash_bytes(is_unfinished ? call->start : 0, call->notes, call->notes_length);
	return words;
}

static size_t describe(uint8_t *description, uint32_t id, const struct tally_entry *parent,
		       const struct tally_call *call, uint32_t flags)
{
	const struct tally_rule *rule = call->rule;
	bool is_outcome = flags & TRACE_ENTRY_OUTCOME;
	uint8_t *out = varint_put(description, id);
	out = varint_put(out, parent ? parent->id : 0);
	out = varint_put(out, flags);
	out = varint_put(out, call->function);
	out = varint_put(out, call->module);
	out = varint_put(out, call->offset);
	out = varint_put(out, call->start);
	out = varint_put(out, call->ordinal);
	out = varint_put(out, call->stack);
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

static struct tally_entry **find(struct tally *tally, uint32_t key_words)
{
	uint64_t hash = 0;
	for (uint32_t i = 0; i < key_words; i++)
		hash = hash_word(hash, tally->key[i]);
	struct tally_entry **link = &tally->buckets[hash & (tally->bucket_count - 1)];
	while (*link && ((*link)->key_words != key_words ||
			 memcmp((*link)->key, tally->key, key_words * sizeof *tally->key) != 0))
		link = &(*link)->next;
	return link;
}

static uint16_t level_under(const struct tally_entry *parent, const struct tally_rule *rule,
			    uint32_t flags)
{
	return (parent ? parent->level : 0) + !(rule->is_region || (flags & TRACE_ENTRY_OUTCOME));
}

/* Gives NULL, and where it belongs, if there is no such entry yet. */
static struct tally_entry **look_up(struct tally *tally, const struct tally_entry *parent,
				    const struct tally_call *call, uint32_t flags)
{
	tally->key_words = make_key(tally->key, parent, call, flags);
	if (flags & TRACE_ENTRY_OUTCOME)
		tally->key_words = add_outcome_to_key(tally->key, tally->key_words, call);
	return find(tally, tally->key_words);
}

/* With the key of the last look-up. */
static struct tally_entry *add(struct tally *tally, struct tally_entry *parent,
			       const struct tally_call *call, uint32_t flags)
{
	size_t length = describe(tally->description, tally->entry_count + 1, parent, call, flags);
	size_t key_size = tally->key_words * sizeof *tally->key;
	struct tally_entry *entry =
		tally->add(tally, sizeof *entry + key_size, tally->description, length);
	if (!entry)
		return NULL;
	entry->parent = parent;
	entry->rule = call->rule;
	entry->id = ++tally->entry_count;
	entry->level = level_under(parent, call->rule, flags);
	entry->key_words = (uint16_t)tally->key_words;
	memcpy(entry->key, tally->key, key_size);
	return entry;
}

/* Regions lose their names here, since a program may make one for each step. */
static struct tally_entry *add_to_path(struct tally *tally, struct tally_entry *path,
				       const struct tally_call *call, uint32_t outcome)
{
	uint32_t flags = outcome | real_loss(call->rule, TRACE_ENTRY_POOLED);
	if (call->rule->is_region) {
		tally->path_call = *call;
		tally->path_call.function = TRACE_POOLED_REGIONS;
		call = &tally->path_call;
		flags |= TRACE_ENTRY_POOLED;
	}
	struct tally_entry **link = look_up(tally, path, call, flags);
	if (!*link && (*link = add(tally, path, call, flags)))
		(*link)->path = *link;
	return *link;
}

/* The key has all that a pool needs to know of an entry's calls. */
static const struct tally_call *call_of(struct tally *tally, const struct tally_entry *entry,
					uint64_t start)
{
	const struct tally_rule *rule = entry->rule;
	const uint64_t *in = entry->key + 3;
	for (uint64_t words = kept_words(rule, (uint32_t)entry->key[0]) | rule->query_words; words;
	     words &= words - 1)
		tally->path_inputs[__builtin_ctzll(words)] = *in++;
	if (rule->input_words > 0)
		tally->path_inputs[rule->input_words - 1] = *in;
	tally->path_call = (struct tally_call){
		rule,  (uint32_t)(entry->key[1] >> 32), (uint32_t)entry->key[1], entry->key[2],
		start, .inputs = tally->path_inputs};
	return &tally->path_call;
}

/* A loop, since the program's stack may be small. */
static bool find_path(struct tally *tally, struct tally_entry *entry, uint64_t start)
{
	while (entry && !entry->path) {
		struct tally_entry *outermost = entry;
		while (outermost->parent && !outermost->parent->path)
			outermost = outermost->parent;
		outermost->path =
			add_to_path(tally, outermost->parent ? outermost->parent->path : NULL,
				    call_of(tally, outermost, start), 0);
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
	BLURRING_LASTS = 20,
	POOLS_UNTIL = 75,
	FAILURES_UNTIL = 85,
};

static bool has_left(const struct tally_budget *budget, const uint32_t *count, uint32_t most,
		     unsigned until_percent)
{
	return __atomic_load_n(count, __ATOMIC_RELAXED) < most &&
	       __atomic_load_n(&budget->used_percent, __ATOMIC_RELAXED) < until_percent;
}

/* Gives the count that such an entry would add to, or NULL if there can be no more of them. */
static uint32_t *count_with_room(struct tally_budget *budget, unsigned level, uint32_t loss,
				 bool is_failure)
{
	unsigned i = level > TALLY_LEVELS ? TALLY_LEVELS - 1 : level - (level > 0);
	unsigned until = (i == 0 ? WHOLE_UNTIL : NESTED_WHOLE_UNTIL) + (loss ? BLURRING_LASTS : 0);
	if (loss & TRACE_ENTRY_POOLED) {
		if (has_left(budget, &budget->pools, budget->most_pools, POOLS_UNTIL))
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
static struct tally_entry *find_or_add(struct tally *tally, struct tally_entry *parent,
				       const struct tally_call *call, uint32_t outcome,
				       bool is_failure)
{
	struct tally_budget *budget = tally->budget;
	for (uint32_t loss = call->flags & LOSSES;;
	     loss = loss ? TRACE_ENTRY_POOLED : TRACE_ENTRY_BLURRED) {
		uint32_t flags = outcome | (loss ? real_loss(call->rule, loss) : 0);
		struct tally_entry **link = look_up(tally, parent, call, flags);
		if (*link)
			return *link;
		/* A region has nothing but its name to lose, and leaves the room for shapes to
		 * calls. */
		uint32_t cost = call->rule->is_region ? TRACE_ENTRY_POOLED : loss;
		uint32_t *count = count_with_room(budget, level_under(parent, call->rule, flags),
						  cost, is_failure);
		if (count) {
			*link = add(tally, parent, call, flags);
			__atomic_fetch_add(count, *link != NULL, __ATOMIC_RELAXED);
			return *link;
		}
		if (cost & TRACE_ENTRY_POOLED)
			break;
	}
	if (!find_path(tally, parent, call->start))
		return NULL;
	return add_to_path(tally, parent ? parent->path : NULL, call, outcome);
}

struct tally_entry *tally_place(struct tally *tally, struct tally_entry *caller,
				const struct tally_call *call)
{
	return find_or_add(tally, caller, call, 0, false);
}

struct tally_entry *tally_place_failing(struct tally *tally, struct tally_entry *caller,
					const struct tally_call *call)
{
	return find_or_add(tally, caller, call, 0, true);
}

struct tally_entry *tally_outcome(struct tally *tally, struct tally_entry *place,
				  const struct tally_call *call)
{
	uint32_t ending = call->flags & TRACE_ENTRY_ENDINGS;
	if (!ending && call->notes_length == 0 && status_class(call) == 0)
		return place;
	return find_or_add(tally, place, call, TRACE_ENTRY_OUTCOME | ending, true);
}
