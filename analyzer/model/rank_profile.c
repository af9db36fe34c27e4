#include "model/rank_profile.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"

#include <stdlib.h>

struct part {
	const struct profile_node *node;
	uint64_t total_ns;
};

static uint64_t key_of(const struct profile_node *node)
{
	return hash_word(0, (uintptr_t)node);
}

struct rank_profile rank_profile_of(const struct inputs *inputs, enum grouping grouping)
{
	struct rank_profile ranks = {.balance = balance_of(inputs)};
	if (balance_compares_ranks(&ranks.balance) &&
	    (grouping == GROUP_NOTHING || grouping == GROUP_BY_SITE))
		ranks.parts = allocate(ranks.balance.count * sizeof *ranks.parts);
	return ranks;
}

static inline void add_to_part(struct hash_table *parts, const struct profile_node *node,
			       uint64_t ns)
{
	struct part *part = hash_table_find(parts, key_of(node), NULL, NULL);
	if (!part) {
		part = hash_table_obtain(parts, key_of(node), sizeof *part);
		part->node = node;
	}
	part->total_ns += ns;
}

void rank_profile_add(struct rank_profile *ranks, struct call *call)
{
	if (call->thread != ranks->thread) {
		ranks->thread = call->thread;
		ranks->rank = balance_rank_of(&ranks->balance, call);
	}
	if (!ranks->rank)
		return;
	rank_load_add(ranks->rank, call);
	if (ranks->parts && call->consumer_data)
		add_to_part(&ranks->parts[ranks->rank - ranks->balance.ranks], call->consumer_data,
			    call->elapsed_ns);
}

struct rank_profile rank_profile_like(const struct rank_profile *other)
{
	size_t count = other->balance.count;
	struct rank_profile ranks = {
		.balance = {.ranks = allocate(count * sizeof(struct rank_load)), .count = count},
		.parts = other->parts ? allocate(count * sizeof *other->parts) : NULL,
	};
	for (size_t i = 0; i < count; i++)
		ranks.balance.ranks[i].rank = other->balance.ranks[i].rank;
	return ranks;
}

void rank_profile_merge(struct rank_profile *ranks, struct profile_tree *tree,
			const struct rank_profile *later)
{
	balance_merge(&ranks->balance, &later->balance);
	for (size_t i = 0; i < ranks->balance.count; i++) {
		for (size_t j = 0; ranks->parts && j < later->parts[i].capacity; j++) {
			const struct part *part = later->parts[i].entries[j].item;
			if (part)
				add_to_part(&ranks->parts[i], same_path_in(tree, part->node),
					    part->total_ns);
		}
	}
}

static void add_to_spreads(struct rank_profile *ranks, const struct rank_load *rank,
			   const struct profile_node *own, struct profile_tree *shown,
			   struct profile_node *place)
{
	for (size_t i = 0; i < own->child_count; i++) {
		const struct profile_node *child = own->children[i];
		struct profile_node *row = profile_child(shown, place, &child->key);
		struct spread_sum *sum =
			hash_table_obtain(&ranks->spreads, key_of(row), sizeof *sum);
		spread_add(sum, rank, child->total_ns);
		add_to_spreads(ranks, rank, child, shown, row);
	}
}

/* Reshaping adds rows together, and the minimum of a sum is not the sum of the minima. So each
 * rank's tree is reshaped by itself before the spreads are taken. */
void rank_profile_finish(struct rank_profile *ranks, struct profile_tree *shown,
			 profile_reshaper *reshape_or_null)
{
	balance_finish(&ranks->balance);
	for (size_t i = 0; ranks->parts && i < ranks->balance.count; i++) {
		struct profile_tree own = {0};
		struct profile_tree reshaped = {0};
		for (size_t j = 0; j < ranks->parts[i].capacity; j++) {
			const struct part *part = ranks->parts[i].entries[j].item;
			if (part)
				same_path_in(&own, part->node)->total_ns = part->total_ns;
		}
		profile_finish(&own);
		if (reshape_or_null)
			reshape_or_null(&own, &reshaped);
		add_to_spreads(ranks, &ranks->balance.ranks[i],
			       reshape_or_null ? &reshaped.root : &own.root, shown, &shown->root);
		profile_free(&reshaped);
		profile_free(&own);
	}
}

struct spread rank_profile_spread(const struct rank_profile *ranks, const struct profile_node *node)
{
	const struct spread_sum *sum = hash_table_find(&ranks->spreads, key_of(node), NULL, NULL);
	return sum ? spread_of(sum, &ranks->balance) : (struct spread){0};
}

void rank_profile_release(struct rank_profile *ranks)
{
	for (size_t i = 0; ranks->parts && i < ranks->balance.count; i++)
		hash_table_free(&ranks->parts[i], free);
	free(ranks->parts);
	hash_table_free(&ranks->spreads, free);
	balance_release(&ranks->balance);
}
