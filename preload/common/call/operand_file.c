#include "common/call/operand_file.h"

#include "common/base/prefix.h"

/* In both CBLAS and LAPACKE, where the layout is the first argument. */
#define ROW_MAJOR 101

/* NumPy has no bfloat16 or 8-bit reals, so those are saved as their bits. */
struct npy_type npy_type_of(enum catalog_type type)
{
	static const struct npy_type types[CATALOG_SCALAR + 1] = {
		[CATALOG_I32] = {'i', 4},  [CATALOG_I64] = {'i', 8},  [CATALOG_ENUM] = {'i', 4},
		[CATALOG_U8] = {'u', 1},   [CATALOG_U16] = {'u', 2},  [CATALOG_U32] = {'u', 4},
		[CATALOG_U64] = {'u', 8},  [CATALOG_F32] = {'f', 4},  [CATALOG_F64] = {'f', 8},
		[CATALOG_C32] = {'c', 8},  [CATALOG_C64] = {'c', 16}, [CATALOG_CHAR] = {'u', 1},
		[CATALOG_I8] = {'i', 1},   [CATALOG_I16] = {'i', 2},  [CATALOG_F16] = {'f', 2},
		[CATALOG_BF16] = {'u', 2}, [CATALOG_E5M2] = {'u', 1}, [CATALOG_E4M3] = {'u', 1},
	};
	return types[type];
}

/* The prototypes put a matrix's leading dimension straight after it. */
uint64_t leading_dimension(const struct catalog_function *function, unsigned array,
			   const double *numbers, uint64_t count)
{
	unsigned next = array + 1;
	if (next == function->arg_count ||
	    !has_prefix(catalog_text(catalog_args_of(function)[next].name), "ld") ||
	    !(numbers[next] >= 1 && numbers[next] <= (double)count))
		return 0;
	return count % (uint64_t)numbers[next] == 0 ? (uint64_t)numbers[next] : 0;
}

bool is_row_major(const struct catalog_function *function, const double *numbers)
{
	return catalog_args_of(function)->type == CATALOG_ENUM && numbers[0] == ROW_MAJOR;
}
