#include "common/client/bench_line.h"

#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <inttypes.h>
#include <string.h>

bool call_has_bench_line(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (call->is_query)
		return false;
	/* A function whose definition is missing from a damaged trace has no name or arguments to
	 * print. */
	if (!routine->catalog)
		return routine->field_count > 0 || routine->is_named_by_log;
	return !(routine->catalog->flags & (CATALOG_NO_BENCH | CATALOG_OFF_BY_DEFAULT));
}

const struct bench_option bench_options[BENCH_OPTION_COUNT] = {
	{"lib", "FILE"},  {"iters", "N"},	 {"warmup", "N"},
	{"seed", "N"},	  {"threads", "N"},	 {"data", "FILE"},
	{"verify", NULL}, {"emit-c", NULL},	 {"format", "text|json|csv"},
	{"guard", NULL},  {"reference", "FILE"}, {"timeout", "SECONDS"},
	{"all", NULL},
};

static const struct bench_option *option_named(const char *name)
{
	for (size_t i = 0; i < COUNT(bench_options); i++)
		if (strcmp(name, bench_options[i].name) == 0)
			return &bench_options[i];
	return NULL;
}

bool is_own_option(const char *name)
{
	return option_named(name) != NULL;
}

bool own_option_takes_value(const char *name)
{
	const struct bench_option *option = option_named(name);
	return !option || option->value;
}

bool print_own_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	const struct routine *routine = command->routine;
	fputs(OWN_CLIENT " ", out);
	print_shell_word(out, routine->name);
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field))
			continue;
		struct value value = field_value(routine, field, command->inputs);
		if (value.kind == VALUE_UNKNOWN) {
			*missing |= (uint64_t)1 << field->word;
			continue;
		}
		struct short_text buffer;
		fputs(is_own_option(field->name) ? " --" OWN_OPTION_PREFIX : " --", out);
		print_shell_word(out, field->name);
		fputc(' ', out);
		print_shell_word(out, value_text(&value, &buffer));
	}
	if (command->library) {
		fputs(" --lib ", out);
		print_shell_path(out, command->library);
	}
	return true;
}

void print_data_options(FILE *out, const struct operand_file *file)
{
	fputs(" --data ", out);
	print_shell_path(out, file->path);
	if (file->threads)
		fprintf(out, " --threads %" PRIu64, file->threads);
}

static void print_names(FILE *out, const char *label, const struct routine *routine, uint64_t words,
			const char *others)
{
	FOR_EACH_FIELD(field, routine) {
		if (field_is_in_shape(routine, field) && (words >> field->word & 1)) {
			fputs(label, out);
			print_shell_word(out, field->name);
			label = ",";
		}
	}
	if (others && *others) {
		fputs(label, out);
		print_plain(out, others);
	}
}

void print_bench_comment(FILE *out, const struct bench_totals *totals,
			 const struct routine *routine, uint64_t missing, uint64_t varying)
{
	fprintf(out, "  # calls=%" PRIu64, totals->calls);
	if (totals->total_ns > 0)
		fprintf(out, " total=%s", duration_text(totals->total_ns).text);
	if (totals->outlier_ns > 0)
		fprintf(out, " outlier=%s", duration_text(totals->outlier_ns).text);
	if (totals->level > 1)
		fprintf(out, " level=%" PRIu32, totals->level);
	print_names(out, " unknown=", routine, missing, totals->left_out);
	print_names(out, " varies=", routine, varying, NULL);
	if (totals->device_ns > 0)
		fprintf(out, " device=%s", duration_text(totals->device_ns).text);
	if (totals->is_partial)
		fputs(" partial=1", out);
	if (totals->may_be_cut)
		fputs(" may_be_cut=1", out);
	fputc('\n', out);
}
