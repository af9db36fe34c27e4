#include "bench/scalapack/operands.h"

#include "bench/base/memory_limit.h"
#include "common/base/count.h"
#include "common/base/hash.h"
#include "common/base/prefix.h"
#include "common/catalog/replay_rules.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#define DENSE_DESCRIPTOR 1
#define DESCRIPTOR_LENGTH 9
#define QUERY_LENGTH 16 /* a query may write more than its one answer */

/* How the rows of a matrix, or its columns, are dealt to the ranks. */
struct axis {
	int64_t length;
	int64_t block;
	int64_t ranks;
	int64_t mine;
};

struct layout {
	struct axis rows;
	struct axis columns;
};

static int64_t local_length(struct axis axis)
{
	int64_t round = axis.block * axis.ranks;
	int64_t rest = axis.length % round - axis.mine * axis.block;
	return axis.length / round * axis.block + MAX(0, MIN(rest, axis.block));
}

/* -1 for an index that is another rank's, or beyond the end. */
static int64_t local_index(struct axis axis, int64_t global)
{
	int64_t block = global / axis.block;
	if (global >= axis.length || block % axis.ranks != axis.mine)
		return -1;
	return block / axis.ranks * axis.block + global % axis.block;
}

static int64_t leading_dimension(struct layout layout)
{
	return MAX(1, local_length(layout.rows));
}

static const struct routine *routine_of(const struct distributed_call *call)
{
	return call->invocation.draft.function->routine;
}

static const struct field *field_named(const struct routine *routine, const char *prefix,
				       const char *rest)
{
	char name[32];
	snprintf(name, sizeof name, "%s%s", prefix, rest);
	return routine_field(routine, span_of(name));
}

/* A matrix whose descriptor is not recorded, as that of eigenvectors is not, is laid out like a. */
static int64_t value_for(const struct distributed_call *call, const char *prefix,
			 const char *matrix)
{
	const struct routine *routine = routine_of(call);
	const struct field *field =
		field_named(routine, prefix, matrix) ?: field_named(routine, prefix, "a");
	return field_value(routine, field, call->invocation.draft.inputs).integer;
}

static struct layout layout_of(const struct distributed_call *call, const char *matrix)
{
	const struct grid *grid = &call->grid;
	return (struct layout){
		{value_for(call, "m_", matrix), value_for(call, "mb_", matrix), grid->rows,
		 grid->my_row},
		{value_for(call, "n_", matrix), value_for(call, "nb_", matrix), grid->columns,
		 grid->my_column},
	};
}

/* A matrix x comes with the row ix and the column jx at which the call starts. */
static bool is_matrix(const struct distributed_call *call, const char *name)
{
	return field_named(routine_of(call), "j", name) != NULL;
}

static const struct field *length_of(const struct routine *routine, const char *array)
{
	return strstr(array, "work") ? field_named(routine, "l", array) : NULL;
}

uint64_t workspace_lengths(const struct routine *routine)
{
	uint64_t words = 0;
	for (unsigned i = 0; i < routine->catalog->arg_count; i++) {
		const struct field *length =
			length_of(routine, catalog_text(catalog_args_of(routine->catalog)[i].name));
		words |= length ? (uint64_t)1 << length->word : 0;
	}
	return words;
}

static double count_of(const struct distributed_call *call, const char *name)
{
	if (has_prefix(name, "desc"))
		return DESCRIPTOR_LENGTH;
	if (length_of(routine_of(call), name))
		return QUERY_LENGTH;
	struct layout layout = layout_of(call, name);
	if (is_matrix(call, name))
		return (double)leading_dimension(layout) * (double)local_length(layout.columns);
	/* This is enough for pivots, eigenvalues, and the lists of p?syevx. */
	return (double)MAX(layout.rows.length, layout.columns.length) + (double)layout.rows.block +
	       2.0 * (double)(call->grid.rows * call->grid.columns);
}

static void describe(const struct distributed_call *call, struct operand *descriptor)
{
	struct layout layout = layout_of(call, descriptor->name + strlen("desc"));
	const int64_t entries[DESCRIPTOR_LENGTH] = {
		DENSE_DESCRIPTOR,
		call->grid.context,
		layout.rows.length,
		layout.columns.length,
		layout.rows.block,
		layout.columns.block,
		[8] = leading_dimension(layout),
	};
	for (size_t i = 0; i < COUNT(entries); i++)
		operand_store(descriptor, i, (double)entries[i]);
}

static bool must_be_definite(const struct distributed_call *call)
{
	for (const struct catalog_rule *rule = catalog_rules_of(routine_of(call)->catalog);
	     rule->kind; rule++)
		if (rule->kind == RULE_DOMINANT)
			return true;
	return false;
}

/* The diagonal is real, as a Hermitian matrix needs. It is large only where it must be, since that
 * would spare an LU factorisation all its exchanges of rows. */
static void set_diagonal(const struct distributed_call *call, struct operand *matrix)
{
	struct layout layout = layout_of(call, matrix->name);
	int64_t row = value_for(call, "i", matrix->name) - 1;
	int64_t column = value_for(call, "j", matrix->name) - 1;
	double shift = must_be_definite(call) ? 2.0 * (double)layout.rows.length : 0;
	for (; row < layout.rows.length; row++, column++) {
		int64_t i = local_index(layout.rows, row);
		int64_t j = local_index(layout.columns, column);
		size_t index = (size_t)(i + j * leading_dimension(layout));
		if (i >= 0 && j >= 0)
			operand_store(matrix, index, operand_element(matrix, index) + shift);
	}
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared.
#define FOR_EACH_OPERAND(each, call) \
	for (struct operand *each = (call)->operands; each < (call)->operands + CATALOG_MAX_ARGS; \
	     each++) \
		if (each->name)
// NOLINTEND(bugprone-macro-parentheses)

void operands_fill(struct distributed_call *call, int64_t seed)
{
	fill_seed(hash_word((uint64_t)seed, (uint64_t)grid_my_rank(&call->grid)));
	FOR_EACH_OPERAND(operand, call)
	{
		operand_fill(operand);
		if (has_prefix(operand->name, "desc"))
			describe(call, operand);
		else if (strcmp(operand->name, "a") == 0)
			set_diagonal(call, operand);
	}
}

static bool all_succeeded(const struct grid *grid, bool succeeded, struct problem *problem)
{
	bool any_failed = grid_largest(grid, !succeeded) != 0;
	return succeeded &&
	       (!any_failed || FAIL(problem, "another rank could not make its operands"));
}

static bool allocate_operands(struct distributed_call *call, bool guarded, struct problem *problem)
{
	double bytes = 0;
	FOR_EACH_OPERAND(operand, call)
	bytes += operand->data ? 0 : (double)operand_size(operand);
	bytes = grid_sum_on_host(&call->grid, bytes);
	bool made =
		bytes <= available_memory() ||
		FAIL(problem, "not enough memory: this host's ranks need %.3g GiB", bytes / 0x1p30);
	FOR_EACH_OPERAND(operand, call)
	made = made && (operand->data || operand_allocate(operand, guarded, problem));
	made = made && invocation_load(&call->invocation, problem);
	return all_succeeded(&call->grid, made, problem);
}

static void plan_operands(struct distributed_call *call)
{
	struct invocation *invocation = &call->invocation;
	const struct catalog_function *function = function_of(invocation);
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->passing != CATALOG_ARRAY)
			continue;
		const char *name = catalog_text(arg->name);
		bool is_random = is_matrix(call, name) && (arg->direction & CATALOG_IN);
		call->operands[i] = (struct operand){
			.name = name,
			.type = invocation_type(invocation, arg->type),
			.count = (size_t)fmin(count_of(call, name), MOST_ELEMENTS),
			.fill = {is_random ? FILL_RANDOM : FILL_ZERO, .scale = 1},
		};
		invocation->operands[i] = &call->operands[i];
	}
}

/* A workspace's length differs from rank to rank, so a line's length is only the least that is
 * used. Some queries leave out what an inner routine needs for a panel, so that is added. */
static void size_workspaces(struct distributed_call *call, const uint64_t *given)
{
	const struct routine *routine = routine_of(call);
	struct layout a = layout_of(call, "a");
	double panel = 4.0 * (double)a.rows.block * (double)(a.rows.length + a.rows.block);
	FOR_EACH_OPERAND(operand, call)
	{
		const struct field *length = length_of(routine, operand->name);
		if (!length)
			continue;
		struct value asked = field_value(routine, length, given);
		double needed = ceil(operand_element(operand, 0) * (1 + 0x1p-22));
		bool suffices = asked.kind != VALUE_UNKNOWN && (double)asked.integer >= needed;
		double count =
			fmin(suffices ? (double)asked.integer : needed + panel, MOST_ELEMENTS);
		operand_free(operand);
		operand->count = (size_t)fmax(count, QUERY_LENGTH);
		draft_set(&call->invocation.draft, length, integer_value((int64_t)count));
	}
}

bool operands_make(struct distributed_call *call, const struct job_options *options,
		   struct problem *problem)
{
	struct call_draft *draft = &call->invocation.draft;
	const struct call_draft given = *draft;
	uint64_t lengths = workspace_lengths(routine_of(call));
	plan_operands(call);
	FOR_EACH_FIELD(field, routine_of(call))
		if (field->role == FIELD_INPUT && (lengths >> field->word & 1))
			draft_set(draft, field, integer_value(-1));
	if (!allocate_operands(call, options->guarded, problem))
		return false;
	if (!lengths)
		return true;
	operands_fill(call, options->seed);
	invocation_call(&call->invocation);
	size_workspaces(call, given.inputs);
	return allocate_operands(call, options->guarded, problem);
}

uint32_t operands_checksum(struct distributed_call *call)
{
	const struct catalog_arg *args = catalog_args_of(routine_of(call)->catalog);
	uLong crc = 0;
	FOR_EACH_OPERAND(operand, call)
	if ((args[operand - call->operands].direction & CATALOG_OUT) &&
	    !length_of(routine_of(call), operand->name))
		crc = crc32_z(crc, operand->data, operand_size(operand));
	return (uint32_t)(uint64_t)grid_sum(&call->grid, (double)crc);
}

void operands_free(struct distributed_call *call)
{
	FOR_EACH_OPERAND(operand, call)
	operand_free(operand);
}
