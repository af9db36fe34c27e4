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

void rank_profile_add(struct rank_profile *ranks, struct call *call)
{
	balance_add(&ranks->balance, call);
	const struct rank_load *rank = balance_rank_of(&ranks->balance, call);
	if (!rank || !ranks->parts || !call->consumer_data)
		return;
	struct part *part = hash_table_obtain(&ranks->parts[rank - ranks->balance.ranks],
					      key_of(call->consumer_data), sizeof *part);
	part->node = call->consumer_data;
	part->total_ns += call->elapsed_ns;
}

static struct profile_node *same_path_in(struct profile_tree *tree, const struct profile_node *node)
{
	if (!node->parent)
		return &tree->root;
	struct profile_node *copy =
		profile_child(tree, same_path_in(tree, node->parent), &node->key);
	copy->is_group = node->is_group;
	return copy;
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
