#include "common/tally.h"

#include "common/catalog_fields.h"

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

static bool is_affordable(const struct tally_budget *budget, uint32_t flags, bool is_failure)
{
	uint32_t entries = __atomic_load_n(&budget->entries, __ATOMIC_RELAXED);
	return (flags & TRACE_ENTRY_POOLED) ||
	       entries < budget->most_whole * (flags & TRACE_ENTRY_BLURRED ? 2 : 1) ||
	       (is_failure &&
		__atomic_load_n(&budget->failures, __ATOMIC_RELAXED) < MOST_WHOLE_FAILURES);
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

static struct tally_entry *add(struct tally *tally, uint32_t key_words,
			       const struct tally_entry *parent, const struct tally_call *call,
			       uint32_t flags)
{
	size_t length = describe(tally->description, tally->entry_count + 1, parent, call, flags);
	size_t key_size = key_words * sizeof *tally->key;
	struct tally_entry *entry =
		tally->add(tally, sizeof *entry + key_size, tally->description, length);
	if (!entry)
		return NULL;
	entry->id = ++tally->entry_count;
	entry->key_words = key_words;
	memcpy(entry->key, tally->key, key_size);
	__atomic_fetch_add(&tally->budget->entries, 1, __ATOMIC_RELAXED);
	return entry;
}

/* An entry that exists goes on taking its calls, whatever the budget. */
static struct tally_entry *find_or_add(struct tally *tally, const struct tally_entry *parent,
				       const struct tally_call *call, uint32_t outcome,
				       bool is_failure)
{
	for (uint32_t loss = call->flags & LOSSES;;
	     loss = loss ? TRACE_ENTRY_POOLED : TRACE_ENTRY_BLURRED) {
		uint32_t flags = outcome | (loss ? real_loss(call->rule, loss) : 0);
		uint32_t words = make_key(tally->key, parent, call, flags);
		if (outcome)
			words = add_outcome_to_key(tally->key, words, call);
		struct tally_entry **link = find(tally, words);
		if (*link)
			return *link;
		if (!is_affordable(tally->budget, loss, is_failure))
			continue;
		if (!is_affordable(tally->budget, loss, false))
			__atomic_fetch_add(&tally->budget->failures, 1, __ATOMIC_RELAXED);
		return *link = add(tally, words, parent, call, flags);
	}
}

struct tally_entry *tally_place(struct tally *tally, const struct tally_entry *caller,
				const struct tally_call *call)
{
	return find_or_add(tally, caller, call, 0, false);
}

struct tally_entry *tally_place_failing(struct tally *tally, const struct tally_entry *caller,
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
