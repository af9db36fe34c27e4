/* A few elements tell most matrices apart, so a program that never repeats one pays only for those.
 * Matrices that are alike in them are hashed whole, two calls at a time, as the budget allows. */
#include "features/matrices/repeats.h"

#include "common/base/hash.h"
#include "features/matrices/budget.h"
#include "runtime/clock.h"

#define SETS 32
#define WAYS 4

/* A loop may alternate between a few matrices that differ in only a few elements. */
#define HASHES_KEPT 4
#define LONGEST_CYCLE 8

struct seen_matrix {
	uint64_t sample_hash;
	uint64_t last_seen;
	uint64_t whole_hashes[HASHES_KEPT];
	struct use_link first_use;
	unsigned hash_count;
	bool awaits_second; /* the last call was hashed as the first of two */
};

static struct seen_matrix seen[SETS][WAYS];
static uint64_t samples;

/* Gives the matrix's entry, or else the one that has gone unseen for longest. */
static struct seen_matrix *entry_for(uint64_t sample_hash)
{
	struct seen_matrix *set = seen[sample_hash % SETS];
	struct seen_matrix *oldest = set;
	for (struct seen_matrix *entry = set; entry < set + WAYS; entry++) {
		if (entry->sample_hash == sample_hash)
			return entry;
		if (entry->last_seen < oldest->last_seen)
			oldest = entry;
	}
	return oldest;
}

static void compare_whole(struct use *use, struct seen_matrix *entry, const struct operand *matrix)
{
	uint64_t start = clock_ticks();
	uint64_t hash = hash_whole_matrix(matrix);
	budget_charge_reading(start, operand_bytes(matrix));
	bool is_same = false;
	for (unsigned i = 0; i < HASHES_KEPT; i++)
		is_same |= hash && entry->whole_hashes[i] == hash;
	if (!is_same)
		entry->whole_hashes[entry->hash_count++ % HASHES_KEPT] = hash;
	/* A matrix that differs from one of long ago may still be that of the next call. */
	use->counts[MATRIX_SAME] += is_same;
	use->counts[MATRIX_CHANGED] += !is_same && entry->awaits_second;
	entry->awaits_second = !is_same && !entry->awaits_second;
	use->calls_to_await = entry->awaits_second ? LONGEST_CYCLE : 0;
}

void repeats_sample(struct use *use, const struct operand *matrix, uint64_t task,
		    bool is_worth_reading)
{
	uint64_t hash = hash_some_elements(matrix);
	if (!hash)
		return;
	hash = hash_word(hash_word(hash, task), (uint64_t)matrix->rows << 32 | matrix->columns);
	struct seen_matrix *entry = entry_for(hash);
	bool is_alike = entry->sample_hash == hash;
	if (!is_alike)
		*entry = (struct seen_matrix){.sample_hash = hash, .first_use = link_to(use)};
	else if (linked_use(entry->first_use))
		entry->first_use.use->is_repeated_later = true;
	entry->last_seen = ++samples;
	use->calls_to_await -= use->calls_to_await > 0;
	use->counts[MATRIX_ALIKE] += is_alike;

	/* The second of two was budgeted with the first. But other pairs may have begun since. */
	if (is_worth_reading && (is_alike || use->is_repeated_later) &&
	    budget_allows_reading(entry->awaits_second ? 0 : 2 * operand_bytes(matrix)))
		compare_whole(use, entry, matrix);
}

void repeats_after_fork(void)
{
	if (samples)
		memset(seen, 0, sizeof seen);
}
