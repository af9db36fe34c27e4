#include "features/matrices/inverses.h"

#include "common/catalog/matrix_roles.h"
#include "features/matrices/budget.h"
#include "runtime/clock.h"

#define INVERSES_KEPT 8

/* Below this, the overhead of a call hides what solving would save. */
#define LEAST_ORDER 16

#define SAMPLED_COLUMNS 8

static struct inverse {
	struct use_link use;
	uint64_t hash;
	int64_t order;
	bool was_multiplied;
} inverses[INVERSES_KEPT];

static uint64_t inverse_count;

static bool is_identity(const struct operand *matrix)
{
	if (!has_columns_of_identity(matrix, matrix->columns / SAMPLED_COLUMNS))
		return false;
	if (!budget_allows_reading(operand_bytes(matrix)))
		return true;
	uint64_t start = clock_ticks();
	bool is_whole = has_columns_of_identity(matrix, 1);
	budget_charge_reading(start, operand_bytes(matrix));
	return is_whole;
}

const struct operand *inverse_among(const struct operands *operands, unsigned roles)
{
	if (operands->n < LEAST_ORDER)
		return NULL;
	if (roles & ROLE_INVERTS)
		return &operands->arrays[0];
	const struct operand *right_side = &operands->arrays[1];
	bool is_square = right_side->rows == operands->n && right_side->columns == operands->n;
	return (roles & ROLE_SOLVES) && is_square && is_identity(right_side) ? right_side : NULL;
}

static struct inverse *inverse_with(uint64_t hash)
{
	for (struct inverse *each = inverses; hash && each < inverses + INVERSES_KEPT; each++)
		if (each->hash == hash)
			return each;
	return NULL;
}

void inverses_add(struct use *use, const struct operand *inverse)
{
	uint64_t hash = hash_some_of_diagonal(inverse);
	if (!hash)
		return;
	use->counts[MATRIX_INVERSES]++;
	struct inverse *entry = inverse_with(hash);
	if (!entry)
		entry = &inverses[inverse_count++ % INVERSES_KEPT];
	*entry = (struct inverse){link_to(use), hash, inverse->rows, false};
}

bool inverses_exist(void)
{
	return inverse_count > 0;
}

static bool may_be_inverse(const struct operand *matrix)
{
	for (const struct inverse *each = inverses; each < inverses + INVERSES_KEPT; each++)
		if (each->order == matrix->rows && each->order == matrix->columns)
			return true;
	return false;
}

void inverses_sample_product(const struct operands *operands, bool is_by_user)
{
	for (unsigned side = 0; side < 2; side++) {
		const struct operand *matrix = &operands->arrays[side];
		const struct operand *other = &operands->arrays[1 - side];
		struct inverse *inverse =
			may_be_inverse(matrix) ? inverse_with(hash_some_of_diagonal(matrix)) : NULL;
		struct use *use = inverse ? linked_use(inverse->use) : NULL;
		if (!use)
			continue;
		use->counts[MATRIX_INVERSES_MULTIPLIED] += is_by_user && !inverse->was_multiplied;
		inverse->was_multiplied |= is_by_user;
		use->counts[MATRIX_PRODUCTS]++;
		use->counts[MATRIX_PRODUCT_VECTORS] += other->rows * other->columns / matrix->rows;
		use_save(use);
	}
}

void inverses_after_fork(void)
{
	memset(inverses, 0, sizeof inverses);
	inverse_count = 0;
}
