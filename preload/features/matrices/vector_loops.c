/* A loop over the rows or columns of an array passes addresses that are evenly spaced. So the
 * vector of a later call can be hashed now. If it is unchanged when that call comes, it cannot
 * depend on the products in between. */
#include "features/matrices/vector_loops.h"

#include "common/base/hash.h"

#define LOOPS 32
#define CALLS_AHEAD 4

static struct loop {
	const struct thread *thread;
	uint32_t use_id;
	uint32_t calls_to_go; /* until the vector that was hashed, or 0 if there is none */
	uint64_t hash;
	uintptr_t last_vector;
	uintptr_t spacing;
	uintptr_t result_end;
} loops[LOOPS];

static void look_ahead(struct loop *loop, struct use *use, const struct operand *vector)
{
	if (loop->calls_to_go > 1) {
		loop->calls_to_go--;
		return;
	}
	uint64_t hash = hash_vector_at(vector, vector->address);
	if (loop->calls_to_go == 1 && hash == loop->hash)
		use->counts[MATRIX_VECTORS_READY] += CALLS_AHEAD;
	else if (loop->calls_to_go == 1)
		use->counts[MATRIX_VECTORS_REWRITTEN] += CALLS_AHEAD;
	loop->hash = hash_vector_at(vector, vector->address + CALLS_AHEAD * loop->spacing);
	/* An iteration that has converged leaves copies of one vector in the memory that it
	 * reuses. */
	loop->calls_to_go = loop->hash && loop->hash != hash ? CALLS_AHEAD : 0;
}

void vector_loops_sample(const struct thread *self, struct use *use,
			 const struct operands *operands)
{
	const struct operand *vector = &operands->arrays[1];
	const struct operand *result = &operands->arrays[2];
	struct loop *loop = &loops[hash_word(use->id, (uintptr_t)self) % LOOPS];
	if (loop->thread != self || loop->use_id != use->id)
		*loop = (struct loop){.thread = self, .use_id = use->id};
	uintptr_t spacing = vector->address - loop->last_vector;
	if (spacing != 0 && spacing == loop->spacing)
		look_ahead(loop, use, vector);
	else
		loop->calls_to_go = 0;
	use->counts[MATRIX_RESULTS_ADJACENT] += result->address == loop->result_end;
	loop->last_vector = vector->address;
	loop->spacing = spacing;
	loop->result_end = result->address + operand_bytes(result);
}
