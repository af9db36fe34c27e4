/* An observed function leaves the fast path. So a function stops being observed at the first call
 * that is not sampled, and is observed again after a pause. */
#include "features/matrices/observer.h"

#include "common/base/hash.h"
#include "common/catalog/matrix_roles.h"
#include "features/matrices/budget.h"
#include "features/matrices/inverses.h"
#include "features/matrices/repeats.h"
#include "features/matrices/vector_loops.h"
#include "record/hook_entry.h"
#include "record/source_reader.h"
#include "runtime/clock.h"
#include "runtime/modules.h"

#include <errno.h>
#include <sys/param.h>

/* The arithmetic must not be moved across the changes to the floating-point state. */
#define SEPARATE __attribute__((noinline))

#define MOST_HOOKS 64

#define PAUSE_US 10000
#define PAUSE_OF_AN_INNER_FUNCTION_US 30000

/* After an inverse, so many products are examined whatever the budget. */
#define PRODUCTS_TO_FOLLOW 24

#define SAMPLES_OF_A_NEW_SITE 16

/* A site whose matrices look alike is also sampled whenever there is time to compare them. */
#define MOST_SAMPLES_TO_AWAIT_COMPARING 100
#define COMPARISONS_TO_AWAIT 3

static unsigned slot;

/* A thread that finds the feature in use leaves its call unsampled, and never waits. */
static bool is_in_use;

static struct watched {
	struct hook *hook;
	uint64_t paused_until; /* UINT64_MAX while it is observed */
	bool is_called_by_program;
} hooks[MOST_HOOKS];

static unsigned hook_count;
static uint64_t observe_again_at = UINT64_MAX;
static unsigned products_to_follow;
static enum sampling_share last_share;

/* The call that is making an inverse. */
static struct {
	const struct saved_call *saved; /* only ever compared: the stack may be gone */
	const struct hook *hook;	/* which must stay observed until the call returns */
	const struct thread *thread;
	struct use_link use;
	struct operand result;
} inverting;

static bool take_turn(void)
{
	return !__atomic_exchange_n(&is_in_use, true, __ATOMIC_ACQUIRE);
}

static void end_turn(void)
{
	__atomic_store_n(&is_in_use, false, __ATOMIC_RELEASE);
}

static unsigned roles_of(const struct arg_spec *spec)
{
	return (unsigned)spec->slots[slot].numbers[0];
}

static bool wants(struct arg_spec *spec)
{
	spec->slots[slot].numbers[0] = catalog_matrix_roles(spec->function);
	return roles_of(spec) != 0;
}

static bool is_of_interest(const struct arg_spec *spec)
{
	return roles_of(spec) != ROLE_MATRIX_MATRIX || inverses_exist();
}

static void end_pauses(uint64_t until)
{
	uint64_t next = UINT64_MAX;
	for (struct watched *each = hooks; each < hooks + hook_count; each++) {
		if (!each->hook->spec || !roles_of(each->hook->spec) ||
		    !is_of_interest(each->hook->spec))
			continue;
		if (each->paused_until <= until) {
			each->paused_until = UINT64_MAX;
			hook_set_observed(each->hook, slot, true);
		}
		next = MIN(next, each->paused_until);
	}
	__atomic_store_n(&observe_again_at, next, __ATOMIC_RELAXED);
}

static void pause_hook(struct watched *watched, uint64_t until)
{
	if (inverting.saved && inverting.hook == watched->hook)
		return;
	hook_set_observed(watched->hook, slot, false);
	watched->paused_until = until;
	if (is_of_interest(watched->hook->spec) && until < observe_again_at)
		__atomic_store_n(&observe_again_at, until, __ATOMIC_RELAXED);
}

/* NULL if there is no room. */
static struct watched *watched_for(struct hook *hook)
{
	uint64_t *number = &hook->spec->slots[slot].numbers[1];
	if (*number == 0 && hook_count < MOST_HOOKS) {
		hooks[hook_count++] = (struct watched){hook, UINT64_MAX, false};
		*number = hook_count;
	}
	return *number ? &hooks[*number - 1] : NULL;
}

/* What a decomposition computes may depend on any of its arguments. The same factors serve for any
 * right sides. */
static uint64_t task_of(const struct frame *frame)
{
	const struct arg_spec *spec = frame->spec;
	if (!(roles_of(spec) & (ROLE_DECOMPOSES | ROLE_MATRIX_VECTOR)))
		return spec->id;
	return hash_bytes(spec->id, frame->inputs, spec->input_words * sizeof *frame->inputs);
}

static bool is_worth_reading(const struct use *use)
{
	return (roles_of(use->spec) & ANY_FACTORING_ROLE) ||
	       use->counts[MATRIX_VECTORS_READY] > use->counts[MATRIX_VECTORS_REWRITTEN];
}

static bool awaits_comparing(const struct use *use)
{
	const uint64_t *counts = use->counts;
	return is_worth_reading(use) && counts[MATRIX_SAMPLED] < MOST_SAMPLES_TO_AWAIT_COMPARING &&
	       2 * counts[MATRIX_ALIKE] > counts[MATRIX_SAMPLED] &&
	       counts[MATRIX_SAME] + counts[MATRIX_CHANGED] < COMPARISONS_TO_AWAIT;
}

static bool can_be_compared_now(const struct use *use, const struct operand *matrix)
{
	return awaits_comparing(use) &&
	       (use->calls_to_await > 0 || budget_allows_reading(2 * operand_bytes(matrix)));
}

static void sample_matrices(const struct thread *self, const struct frame *frame, struct use *use,
			    const struct operands *operands)
{
	unsigned roles = roles_of(frame->spec);
	use->counts[MATRIX_SAMPLED]++;
	if (roles & ROLE_MATRIX_VECTOR)
		vector_loops_sample(self, use, operands);
	if (roles & (ANY_FACTORING_ROLE | ROLE_MATRIX_VECTOR))
		repeats_sample(use, &operands->arrays[0], task_of(frame), is_worth_reading(use));
	const struct operand *inverse = inverse_among(operands, roles);
	if (inverse) {
		inverting.thread = self;
		inverting.hook = frame->saved->hook;
		inverting.use = link_to(use);
		inverting.result = *inverse;
		__atomic_store_n(&inverting.saved, frame->saved, __ATOMIC_RELAXED);
	}
	use_save(use);
}

/* Says whether the function's next call is worth seeing. */
SEPARATE static bool examine(const struct thread *self, const struct frame *frame, uint64_t now)
{
	static struct operands operands;

	unsigned roles = roles_of(frame->spec);
	/* A workspace query comes just before the call that does the work. */
	if (!operands_find(frame, &operands))
		return budget_allows_sample(last_share, now);
	if (roles == ROLE_SOLVES && operands.arrays[1].rows != operands.arrays[1].columns)
		return false;
	struct use *use = roles == ROLE_MATRIX_MATRIX ? NULL : use_for(frame, &operands);
	enum sampling_share share = use && use->counts[MATRIX_SAMPLED] < SAMPLES_OF_A_NEW_SITE
					    ? FOR_NEW_SITES
					    : FOR_KNOWN_SITES;
	bool is_followed = (roles & ANY_PRODUCT_ROLE) && products_to_follow > 0;
	bool is_allowed = budget_allows_sample(share, now) ||
			  (is_followed && share == FOR_NEW_SITES) ||
			  (use && can_be_compared_now(use, &operands.arrays[0]));
	if (!is_allowed && !is_followed)
		return false;
	if (is_allowed)
		last_share = share;
	products_to_follow -= is_followed;
	unsigned library_frames = frame->source ? count_library_frames(self) : 0;
	if (roles & ANY_PRODUCT_ROLE)
		inverses_sample_product(&operands, library_frames == 0);
	if (use && is_allowed) {
		use->library_frames = library_frames;
		sample_matrices(self, frame, use, &operands);
	}
	return true;
}

/* The outer call may be filtered out or on another thread, so the call site counts too. */
static bool is_programs_call(const struct thread *self, const struct frame *frame)
{
	if (has_call_within(self, self->depth))
		return false;
	const struct module *caller = module_containing(frame->return_address);
	return !caller || !caller->is_linear_algebra;
}

static void see_own_call(const struct thread *self, const struct frame *frame,
			 struct watched *watched, uint64_t start)
{
	/* The thread has left an inverting call without our seeing its end. */
	if (inverting.thread == self)
		__atomic_store_n(&inverting.saved, NULL, __ATOMIC_RELAXED);
	watched->is_called_by_program = true;
	int saved_errno = errno;
	uint32_t state = machine_quiet_floating_point();
	bool is_sampled = is_of_interest(frame->spec) && examine(self, frame, start);
	machine_restore_floating_point(state);
	errno = saved_errno;
	if (is_sampled)
		budget_charge_sample(last_share, start);
	else
		pause_hook(watched, start + clock_ticks_in_us(PAUSE_US));
}

/* A function that the program calls too is observed again once the outer call has returned. */
static void see_inner_call(struct watched *watched, uint64_t start)
{
	if (watched->is_called_by_program && budget_allows_sample(last_share, start)) {
		pause_hook(watched, 0);
		budget_charge_sample(last_share, start);
	} else {
		pause_hook(watched, start + clock_ticks_in_us(PAUSE_OF_AN_INNER_FUNCTION_US));
	}
}

static void before_entry(struct thread *self, struct frame *frame)
{
	if (!take_turn())
		return;
	uint64_t start = clock_ticks();
	struct watched *watched = watched_for(frame->saved->hook);
	if (!watched)
		hook_set_observed(frame->saved->hook, slot, false);
	else if (is_programs_call(self, frame))
		see_own_call(self, frame, watched, start);
	else
		see_inner_call(watched, start);
	end_turn();
}

static void ending(struct thread *self, uint64_t now, bool has_returned)
{
	const struct saved_call *saved = self->frames[self->depth - 1].saved;
	if (__atomic_load_n(&inverting.saved, __ATOMIC_RELAXED) != saved || !take_turn())
		return;
	struct use *use = linked_use(inverting.use);
	if (inverting.saved == saved && use && has_returned) {
		int saved_errno = errno;
		inverses_add(use, &inverting.result);
		errno = saved_errno;
		products_to_follow = PRODUCTS_TO_FOLLOW;
		end_pauses(UINT64_MAX - 1);
	}
	__atomic_store_n(&inverting.saved, NULL, __ATOMIC_RELAXED);
	budget_charge_sample(last_share, now);
	end_turn();
}

/* The return that brings a sample is nearly always a nested one, so those must count too. */
static void sample(const struct thread *self, uint64_t now)
{
	(void)self;
	if (now < __atomic_load_n(&observe_again_at, __ATOMIC_RELAXED) || !take_turn())
		return;
	end_pauses(now);
	end_turn();
}

static void save_all(void)
{
	if (!take_turn())
		return;
	uses_save_all();
	end_turn();
}

static void start_again(void)
{
	budget_after_fork();
	uses_after_fork();
	repeats_after_fork();
	inverses_after_fork();
	inverting.saved = NULL;
	end_pauses(UINT64_MAX - 1);
	end_turn();
}

const struct observer matrices_observer = {
	.slot = &slot,
	.on = {[PROCESS_FORKED] = start_again,
	       [SPAN_STARTING] = start_again,
	       [TRACE_ENDING] = save_all,
	       [TRACE_CHECKPOINT] = save_all},
	.wants = wants,
	.before_entry = before_entry,
	.ending = ending,
	.sample = sample,
};
