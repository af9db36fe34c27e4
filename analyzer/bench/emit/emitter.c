#include "bench/emit/emitter.h"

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

void open_block(struct emitter *emitter, const char *line)
{
	emit_line(emitter, "%s", line);
	emitter->depth++;
}

void close_block(struct emitter *emitter)
{
	emitter->depth--;
	emit_line(emitter, "}");
}

struct wrapped_list open_call(struct emitter *emitter, const char *before, const char *function)
{
	int column = print_indent(emitter->out, emitter->depth);
	column += fprintf(emitter->out, "%s%s(", before, function);
	return (struct wrapped_list){emitter->out, emitter->depth + 1, .column = column};
}

void print_repeats(FILE *out, const struct job_options *options)
{
	fprintf(out, "#define REPEATS %" PRId64 "\n", options->iterations ?: DEFAULT_REPEATS);
}
