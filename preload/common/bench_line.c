#include "common/bench_line.h"

#include "common/call_text.h"
#include "common/safe_text.h"

#include <inttypes.h>
#include <string.h>

bool call_has_bench_line(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (call->is_query)
		return false;
	/* A function whose definition is lost has neither a name nor arguments to give. */
	if (!routine->catalog)
		return routine->field_count > 0;
	return !(routine->catalog->flags & (CATALOG_NO_BENCH | CATALOG_OFF_BY_DEFAULT));
}

static bool is_own_option(const char *name)
{
	static const char *const options[] = {"lib",  "iters",	"warmup", "seed",  "threads",
					      "data", "verify", "emit-c", "format"};
	for (size_t i = 0; i < sizeof options / sizeof *options; i++)
		if (strcmp(name, options[i]) == 0)
			return true;
	return false;
}

void print_bench_command(FILE *out, const struct bench_line *line)
{
	fputs("diag-bench ", out);
	print_shell_word(out, line->routine->name);
	FOR_EACH_FIELD(field, line->routine) {
		if (!field_is_in_shape(line->routine, field))
			continue;
		struct value value = field_value(line->routine, field, line->inputs);
		if (value.kind == VALUE_UNKNOWN)
			continue;
		struct short_text buffer;
		fputs(is_own_option(field->name) ? " --arg-" : " --", out);
		print_shell_word(out, field->name);
		fputc(' ', out);
		print_shell_word(out, value_text(&value, &buffer));
	}
	if (line->library) {
		fputs(" --lib ", out);
		print_shell_word(out, line->library);
	}
}

static void print_names(FILE *out, const char *label, const struct routine *routine, uint64_t words)
{
	FOR_EACH_FIELD(field, routine) {
		if (field_is_in_shape(routine, field) && (words >> field->word & 1)) {
			fputs(label, out);
			print_shell_word(out, field->name);
			label = ",";
		}
	}
}

void print_bench_line(FILE *out, const struct bench_line *line)
{
	const struct routine *routine = line->routine;
	print_bench_command(out, line);
	fprintf(out, "  # calls=%" PRIu64, line->calls);
	if (line->total_ns > 0)
		fprintf(out, " total=%s", duration_text(line->total_ns).text);
	if (line->level > 1)
		fprintf(out, " level=%" PRIu32, line->level);
	if (routine->input_words > 0)
		print_names(out, " unknown=", routine, line->inputs[routine->input_words - 1]);
	print_names(out, " varies=", routine, line->varying);
	if (line->device_ns > 0)
		fprintf(out, " device=%s", duration_text(line->device_ns).text);
	fputc('\n', out);
}
