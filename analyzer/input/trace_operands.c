#include "input/trace_operands.h"

#include "common/allocate.h"
#include "common/intern.h"
#include "common/system_library.h"
#include "input/trace_definitions.h"

#include <stdlib.h>

static const char *keep(char *text)
{
	const char *kept = intern_text(text);
	free(text);
	return kept;
}

/* The trace has only the file's name, so that the two can be moved together. */
static const char *beside_trace(const struct trace *trace, const char *name)
{
	char *real = trace->spool < 0 ? realpath(trace->process.path, NULL) : NULL;
	const char *slash = real ? strrchr(real, '/') : NULL;
	const char *path =
		slash ? keep(format_text("%.*s/%s", (int)(slash - real), real, name)) : name;
	free(real);
	return path;
}

/* The one file that served a family at this function's integer width, unless it is the function's
 * own or the system's. */
static const char *other_library(const struct process *process, const struct function *function,
				 const char *family)
{
	const struct object_file *found = NULL;
	for (size_t i = 0; i < process->function_count; i++) {
		const struct function *other = process->functions[i];
		if (!other->library || other->integer_bits != function->integer_bits ||
		    strcmp(other->routine->family, family) != 0)
			continue;
		if (other->library == function->library || (found && found != other->library))
			return NULL;
		found = other->library;
	}
	return found && !is_system_library(family, found->path) ? found->path : NULL;
}

/* The bits depend on the BLAS beneath a LAPACK as much as on the LAPACK. */
static const char *libraries_beneath(const struct process *process, const struct function *function)
{
	const char *family = function->routine->family;
	if (!function->library || strcmp(family, "blas") == 0)
		return NULL;
	const char *blas = other_library(process, function, "blas");
	const char *lapack =
		strcmp(family, "lapacke") == 0 ? other_library(process, function, "lapack") : NULL;
	if (lapack == blas)
		lapack = NULL;
	if (!blas && !lapack)
		return NULL;
	return keep(format_text("%s%s%s%s%s", blas ? blas : "", blas ? ":" : "",
				lapack ? lapack : "", lapack ? ":" : "", function->library->path));
}

const struct operand_file *read_operand_file(const struct trace *trace,
					     const struct function *function,
					     struct byte_reader *in)
{
	const char *name = trace_defined(trace, TRACE_DEFINE_TEXT, varint_get(in));
	uint64_t threads = varint_get(in);
	if (!name || in->overrun)
		return NULL;
	struct operand_file file = {beside_trace(trace, name),
				    libraries_beneath(&trace->process, function), threads};
	return intern(&file, sizeof file);
}
