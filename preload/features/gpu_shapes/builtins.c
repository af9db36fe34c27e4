#include "features/gpu_shapes/builtins.h"

#include "common/base/count.h"
#include "features/state/named_arguments.h"
#include "hook/libraries.h"
#include "record/limits.h"

struct rule_value grouped_multiply_adds(const struct rule_call *call, int64_t operand)
{
	const struct integer_array factors[] = {
		array_named(call, "group_size"),
		array_named(call, "m_array"),
		array_named(call, "n_array"),
		array_named(call, "k_array"),
	};
	int64_t total = 0;
	for (int64_t group = 0; group < operand; group++) {
		int64_t product = 1;
		for (size_t i = 0; i < COUNT(factors); i++) {
			int64_t factor = array_element(factors[i], group);
			if (!factors[i].start || factor < 0 ||
			    __builtin_mul_overflow(product, factor, &product))
				return UNKNOWN_VALUE;
		}
		if (__builtin_add_overflow(total, product, &total))
			return UNKNOWN_VALUE;
	}
	return KNOWN_VALUE(total);
}

struct rule_value cusparse_nonzeros(const struct rule_call *call, int64_t operand)
{
	int (*get_size)(int64_t matrix, int64_t * rows, int64_t * columns, int64_t * nonzeros) =
		library_function(call->spec->module, "cusparseSpMatGetSize");
	int64_t rows, columns, nonzeros;
	return get_size && get_size(operand, &rows, &columns, &nonzeros) == 0
		       ? KNOWN_VALUE(nonzeros)
		       : UNKNOWN_VALUE;
}

/* ncclCommCount checks the communicator just as the collective is about to, and reads one member.
 * It does not communicate. */
struct rule_value nccl_comm_count(const struct rule_call *call, int64_t operand)
{
	int (*get_count)(int64_t communicator, int *count) =
		library_function(call->spec->module, "ncclCommCount");
	int count;
	return operand >= LOWEST_ADDRESS && get_count && get_count(operand, &count) == 0
		       ? KNOWN_VALUE(count)
		       : UNKNOWN_VALUE;
}
