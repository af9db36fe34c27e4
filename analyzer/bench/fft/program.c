#include "bench/fft/program.h"

#include "bench/emit/host/heading.h"
#include "bench/fft/planner.h"

#include <inttypes.h>

static const char *array_name(const struct fft_line *line, enum transform_side side)
{
	return side == TRANSFORM_INPUT || line->transform.is_in_place ? "input" : "output";
}

static void print_prototypes(FILE *out, const struct fft_planner *planner,
			     const struct fft_line *line)
{
	struct fft_pointer pointers[MOST_FFT_POINTERS];
	fprintf(out, "typedef %s real;\n", line->is_single ? "float" : "double");
	fputs("typedef struct {\n\tptrdiff_t n, is, os;\n} iodim64;\n\n", out);
	fprintf(out, "void *%s(int, const iodim64 *, int, const iodim64 *,\n\t",
		planner->entry.symbol);
	for (size_t left = fft_pointers(line, pointers); left > 0; left--)
		fputs("real *, ", out);
	fputs(fft_planner_takes_sign(line) ? "int, " : "", out);
	fputs(line->transform.kind == TRANSFORM_R2R ? "const int *, " : "", out);
	fprintf(out, "unsigned);\nvoid %s_execute(void *);\n", planner->prefix);
	if (planner->threads_library)
		fprintf(out, "int %s_init_threads(void);\nvoid %s_plan_with_nthreads(int);\n",
			planner->prefix, planner->prefix);
	fputc('\n', out);
}

static void emit_dimensions(struct emitter *emitter, const char *name,
			    const struct dimensions *dimensions)
{
	emit_line(emitter, "const iodim64 %s[] = {", name);
	for (int i = 0; i < dimensions->count; i++)
		emit_line(emitter, "\t{%" PRId64 ", %" PRId64 ", %" PRId64 "},",
			  dimensions->each[i].n, dimensions->each[i].strides[TRANSFORM_INPUT],
			  dimensions->each[i].strides[TRANSFORM_OUTPUT]);
	emit_line(emitter, "};");
}

static void emit_declarations(struct emitter *emitter, const struct fft_line *line)
{
	const struct transform *transform = &line->transform;
	emit_line(emitter, "size_t input_size = %" PRId64 " * sizeof(real);",
		  line->arrays[TRANSFORM_INPUT].count);
	emit_line(emitter, "real *input = allocate(input_size, 0);");
	emit_line(emitter, "real *saved = allocate(input_size, 0);");
	if (!transform->is_in_place) {
		emit_line(emitter, "size_t output_size = %" PRId64 " * sizeof(real);",
			  line->arrays[TRANSFORM_OUTPUT].count);
		emit_line(emitter, "real *output = allocate(output_size, 0);");
	}
	emit_dimensions(emitter, "dims", &transform->sizes);
	if (transform->batch.count > 0)
		emit_dimensions(emitter, "batch", &transform->batch);
	if (transform->kind != TRANSFORM_R2R)
		return;
	emit_line(emitter, "const int kinds[] = {");
	for (int i = 0; i < transform->sizes.count; i++)
		emit_line(emitter, "\t%d, // FFTW_%s", transform->r2r_kinds[i],
			  r2r_kind_names[transform->r2r_kinds[i]]);
	emit_line(emitter, "};");
}

static void emit_planning(struct emitter *emitter, const struct fft_planner *planner,
			  const struct fft_line *line)
{
	const struct transform *transform = &line->transform;
	if (planner->threads_library) {
		emit_line(emitter, "%s_init_threads();", planner->prefix);
		emit_line(emitter, "%s_plan_with_nthreads(%d);", planner->prefix, line->threads);
	}
	struct wrapped_list list = open_call(emitter, "void *plan = ", planner->entry.symbol);
	list_add(&list, emit_text("%d, dims", transform->sizes.count));
	list_add(&list, transform->batch.count ? emit_text("%d, batch", transform->batch.count)
					       : "0, NULL");
	struct fft_pointer pointers[MOST_FFT_POINTERS];
	size_t count = fft_pointers(line, pointers);
	for (size_t i = 0; i < count; i++) {
		const char *name = array_name(line, pointers[i].side);
		list_add(&list, pointers[i].offset
					? emit_text("%s + %" PRId64, name, pointers[i].offset)
					: name);
	}
	if (fft_planner_takes_sign(line))
		list_add(&list, emit_text("%d", line->sign));
	if (transform->kind == TRANSFORM_R2R)
		list_add(&list, "kinds");
	list_add(&list, emit_text("%uU", line->flags));
	fputs(");\n", emitter->out);
	open_block(emitter, "if (!plan) {");
	emit_line(emitter, "fputs(\"the library cannot plan this transform\\n\", stderr);");
	emit_line(emitter, "return 1;");
	close_block(emitter);
}

static void emit_timed_calls(struct emitter *emitter, const struct fft_planner *planner,
			     const struct fft_line *line)
{
	const char *output = array_name(line, TRANSFORM_OUTPUT);
	emit_line(emitter, "// Planning may have overwritten the arrays.");
	emit_line(emitter, "for (size_t i = 0; i < input_size / sizeof(real); i++)");
	emit_line(emitter, "\tsaved[i] = input[i] = next_random();");
	if (!line->transform.is_in_place)
		emit_line(emitter, "memset(output, 0, output_size);");
	emit_line(emitter, "double fastest = INFINITY;");
	open_block(emitter, "for (long repeat = 0; repeat < REPEATS; repeat++) {");
	if (fft_overwrites_input(line))
		emit_line(emitter, "memcpy(input, saved, input_size);");
	emit_line(emitter, "double started = seconds();");
	emit_line(emitter, "%s_execute(plan);", planner->prefix);
	emit_line(emitter, "double elapsed = seconds() - started;");
	emit_line(emitter, "fastest = elapsed < fastest ? elapsed : fastest;");
	close_block(emitter);
	emit_line(emitter, "printf(\"checksum=%%08x\\n\", checksum(0, %s, %s_size));", output,
		  output);
	emit_line(emitter, "printf(\"seconds=%%.9f\\n\", fastest);");
}

bool print_fft_program(FILE *out, const struct job *job, struct problem *problem)
{
	struct fft_line line;
	struct fft_planner planner;
	if (!fft_line_read(&line, job, problem) || !fft_planner_find(&planner, &line, problem))
		return false;
	struct emitter emitter = {out, .options = &job->options, .depth = 1};
	use_helper(&emitter, HELPER_ALLOCATE);
	use_helper(&emitter, HELPER_NEXT_RANDOM);
	use_helper(&emitter, HELPER_CHECKSUM);
	use_helper(&emitter, HELPER_SECONDS);

	print_heading_for_library(out, &emitter, &line.draft, planner.entry.path);
	fputs("\n#define _POSIX_C_SOURCE 200809L\n#include <math.h>\n#include <stddef.h>\n"
	      "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
	      "#include <time.h>\n\n",
	      out);
	print_repeats(out, &job->options);
	fprintf(out, "#define SEED %" PRId64 "U\n\n", job->options.seed);
	print_prototypes(out, &planner, &line);
	print_helpers(out, emitter.helpers);
	fputs("int main(void)\n{\n", out);
	emit_declarations(&emitter, &line);
	fputc('\n', out);
	emit_planning(&emitter, &planner, &line);
	fputc('\n', out);
	emit_timed_calls(&emitter, &planner, &line);
	fputs("\treturn 0;\n}\n", out);
	return true;
}
