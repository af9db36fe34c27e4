#include "bench/emit/emitter.h"

#include "bench/emit/syntax.h"

#include <inttypes.h>
#include <stdarg.h>

#define DEFAULT_REPEATS 5

void emit_line(struct emitter *emitter, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	print_indent(emitter->out, emitter->depth);
	vfprintf(emitter->out, format, values);
	va_end(values);
	fputc('\n', emitter->out);
}

void print_repeats(FILE *out, const struct job_options *options)
{
	fprintf(out, "#define REPEATS %" PRId64 "\n", options->iterations ?: DEFAULT_REPEATS);
}
