#include "features/matrices/uses.h"

#include "common/base/hash.h"
#include "runtime/critical.h"
#include "writer/definitions.h"
#include "writer/sources.h"

#define WAYS 4
#define SETS (TRACE_MAX_MATRIX_USES / WAYS)

static struct use uses[SETS][WAYS];
static uint32_t last_id;

/* Without this there is nothing for a finding to rest on, so the entry is not written. */
static bool has_evidence(const struct use *use)
{
	return use->counts[MATRIX_SAME] || use->counts[MATRIX_INVERSES_MULTIPLIED];
}

/* Such an entry is given to another site only if all the others in its set are as promising. */
static uint64_t worth_of(const struct use *use)
{
	return use->counts[MATRIX_ALIKE] + use->counts[MATRIX_INVERSES] + (use->spec != NULL);
}

struct use *use_for(const struct frame *frame, const struct operands *operands)
{
	uint64_t hash = hash_word(hash_word(frame->return_address, (uintptr_t)frame->source),
				  (uint64_t)operands->m << 32 ^ (uint64_t)operands->n);
	struct use *set = uses[hash % SETS];
	struct use *spare = NULL;
	for (struct use *use = set; use < set + WAYS; use++) {
		if (use->spec == frame->spec && use->source == frame->source &&
		    use->return_address == frame->return_address && use->m == operands->m &&
		    use->n == operands->n)
			return use;
		if (!has_evidence(use) && (!spare || worth_of(use) < worth_of(spare)))
			spare = use;
	}
	if (spare)
		*spare = (struct use){
			.spec = frame->spec,
			.source = frame->source,
			.return_address = frame->return_address,
			.m = operands->m,
			.n = operands->n,
			.id = ++last_id,
		};
	return spare;
}

static uint64_t total_of(const struct use *use)
{
	uint64_t total = 0;
	for (unsigned i = 0; i < MATRIX_COUNT_KINDS; i++)
		total += use->counts[i];
	return total;
}

static void write_use(void *context)
{
	struct use *use = context;
	use->written_total = total_of(use);
	if (trace_file_has_stopped() || !definition_begin())
		return;
	const struct module *caller = module_containing(use->return_address);
	definition_put_number(use->id);
	definition_put_number(use->spec->id);
	definition_put_number(use->source ? use->source->id : 0);
	definition_put_number(use->return_address - (caller ? caller->base : 0));
	definition_put_number((uint64_t)use->m);
	definition_put_number((uint64_t)use->n);
	definition_put_number(use->library_frames);
	for (unsigned i = 0; i < MATRIX_COUNT_KINDS; i++)
		definition_put_number(use->counts[i]);
	uint32_t defined_in = 0;
	definition_commit(TRACE_DEFINE_MATRIX_USE, &defined_in);
}

void use_save(struct use *use)
{
	if (has_evidence(use) && total_of(use) > use->written_total + use->written_total / 2)
		critical_run(write_use, use);
}

void uses_save_all(void)
{
	for (unsigned i = 0; last_id && i < TRACE_MAX_MATRIX_USES; i++) {
		struct use *use = &uses[i / WAYS][i % WAYS];
		if (has_evidence(use) && total_of(use) != use->written_total)
			write_use(use);
	}
}

void uses_after_fork(void)
{
	if (last_id)
		memset(uses, 0, sizeof uses);
}
