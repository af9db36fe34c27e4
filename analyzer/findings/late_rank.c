#include "findings/late_rank.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <sys/param.h>

/* Each suspect takes a pass over all ranks' waits, so only the hardest workers are tried. */
#define MOST_SUSPECTS 8

/* Whether a rank is among those that are waited for at a place. */
enum membership {
	OUTSIDE,
	INSIDE,
	UNCERTAIN,
};

struct waiter {
	const struct rank_time *rank;
	uint64_t ns; /* of its waits that are due to the suspect */
};

/* Several communicators of one size may share a site, and one may be spread over several sites. */
static enum membership membership_of(const struct rank_time *rank, const struct wait_place *place,
				     size_t job_size)
{
	if (place->comm_size == 1)
		return OUTSIDE;
	if (!place->is_collective || place->comm_size == 0)
		return UNCERTAIN;
	if (place->comm_size >= job_size)
		return INSIDE;
	if (!wait_at(rank, place))
		return place->callers % place->comm_size == 0 ? OUTSIDE : UNCERTAIN;
	return place->callers == place->comm_size ? INSIDE : UNCERTAIN;
}

struct split_waits {
	uint64_t ns[UNCERTAIN + 1];
	bool has_uncertain;
};

static struct split_waits waits_of(const struct rank_time *rank, const struct rank_time *suspect,
				   size_t job_size)
{
	struct split_waits split = {0};
	for (size_t i = 0; i < rank->waits.capacity; i++) {
		const struct wait *wait = rank->waits.entries[i].item;
		if (!wait)
			continue;
		enum membership membership = membership_of(suspect, wait->place, job_size);
		split.ns[membership] += wait->ns;
		split.has_uncertain |= membership == UNCERTAIN;
	}
	return split;
}

/* A rank that makes no call with unknown partners cannot be the partner in one. */
static bool may_be_a_partner(const struct rank_time *rank, size_t job_size)
{
	return waits_of(rank, rank, job_size).has_uncertain;
}

/* The hardest-working other rank that the uncertain waits could be due to, or NULL. */
static const struct rank_time *rival_of(const struct rank_waits *waits,
					const struct rank_time *suspect)
{
	for (const struct rank_time *rank = waits->ranks; rank < waits->ranks + waits->count;
	     rank++)
		if (rank != suspect && may_be_a_partner(rank, waits->count))
			return rank;
	return NULL;
}

static uint64_t excess(uint64_t ns, uint64_t other_ns)
{
	return ns - MIN(other_ns, ns);
}

/* Fills in the other ranks' waits for the suspect. An uncertain wait counts only beyond what the
 * rival's longer work explains. Gives the share of those waits that counted. */
static double list_waiters(const struct rank_waits *waits, const struct rank_time *suspect,
			   struct waiter *waiters)
{
	bool is_partner = may_be_a_partner(suspect, waits->count);
	const struct rank_time *rival = rival_of(waits, suspect);
	uint64_t rivals_work_ns = rival ? work_of_rank(rival) : 0;
	uint64_t own_ns = excess(span_of_rank(suspect), work_of_rank(suspect));
	double uncertain_ns = 0;
	double counted_ns = 0;
	for (const struct rank_time *rank = waits->ranks; rank < waits->ranks + waits->count;
	     rank++) {
		if (rank == suspect)
			continue;
		struct split_waits split = waits_of(rank, suspect, waits->count);
		uint64_t explained_ns = excess(rivals_work_ns, work_of_rank(rank));
		uint64_t ns = is_partner ? excess(split.ns[UNCERTAIN], explained_ns) : 0;
		uncertain_ns += (double)split.ns[UNCERTAIN];
		counted_ns += (double)ns;
		ns = MIN(ns + split.ns[INSIDE], excess(span_of_rank(rank), work_of_rank(rank)));
		*waiters++ = (struct waiter){rank, excess(ns, own_ns + suspect->background_ns)};
	}
	return counted_ns / MAX(uncertain_ns, 1);
}

static void find_worst_place(const struct rank_waits *waits, struct late_rank *late,
			     double uncertain_share)
{
	for (size_t i = 0; i < waits->places.capacity; i++) {
		const struct wait_place *place = waits->places.entries[i].item;
		enum membership membership =
			place ? membership_of(late->rank, place, waits->count) : OUTSIDE;
		if (membership == OUTSIDE)
			continue;
		const struct wait *own = wait_at(late->rank, place);
		double own_ns = own ? (double)own->ns : 0;
		double others_ns = ((double)place->waited_ns - own_ns) *
				   (membership == INSIDE ? 1 : uncertain_share);
		double ns = others_ns / (double)late->waiters - own_ns;
		if (!late->place || ns > late->place_ns) {
			late->place = place;
			late->place_ns = ns;
		}
	}
}

static int least_waiting_first(const void *left, const void *right)
{
	const struct waiter *a = left;
	const struct waiter *b = right;
	return a->ns != b->ns ? (a->ns > b->ns ? 1 : -1)
			      : a->rank->process->rank - b->rank->process->rank;
}

static struct late_rank try_suspect(const struct rank_waits *waits, const struct rank_time *suspect)
{
	size_t count = waits->count - 1;
	struct waiter *waiters = allocate(count * sizeof *waiters);
	double uncertain_share = list_waiters(waits, suspect, waiters);
	qsort(waiters, count, sizeof *waiters, least_waiting_first);
	const struct waiter *median = &waiters[(count - 1) / 2];
	struct late_rank late = {suspect, median->rank, .cost_ns = median->ns};
	for (size_t i = 0; i < count; i++)
		late.waiters += waiters[i].ns >= late.cost_ns / 2;
	free(waiters);
	find_worst_place(waits, &late, uncertain_share);
	return late;
}

static int hardest_working_first(const void *left, const void *right)
{
	const struct rank_time *a = left;
	const struct rank_time *b = right;
	return work_of_rank(a) != work_of_rank(b) ? (work_of_rank(a) < work_of_rank(b) ? 1 : -1)
						  : a->process->rank - b->process->rank;
}

struct late_rank late_rank_of(struct rank_waits *waits)
{
	qsort(waits->ranks, waits->count, sizeof *waits->ranks, hardest_working_first);
	struct late_rank worst = {0};
	for (size_t i = 0; i < MIN(waits->count, MOST_SUSPECTS); i++) {
		struct late_rank late = try_suspect(waits, &waits->ranks[i]);
		worst = late.cost_ns > worst.cost_ns ? late : worst;
	}
	return worst;
}
