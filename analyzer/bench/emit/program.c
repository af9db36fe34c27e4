/* The order of an emitted program. */
#include "bench/emit/parts.h"
#include "bench/gpu/gpu.h"
#include "bench/host/checksum.h"
#include "bench/workers.h"
#include "common/base/memstream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void emit_earlier_calls(struct emitter *emitter)
{
	for (size_t i = 0; i < emitter->replay->earlier_count; i++) {
		fputc('\n', emitter->out);
		emit_line(emitter, "{ // This call only prepares the operands.");
		emitter->depth++;
		emit_scalars(emitter, emitter->replay->earlier[i]);
		emit_call(emitter, emitter->replay->earlier[i]);
		emitter->depth--;
		emit_line(emitter, "}");
	}
}

static void emit_copies(struct emitter *emitter, bool back)
{
	for (size_t i = 0; i < emitter->replay->operand_count; i++) {
		const struct operand *operand = emitter->replay->operands[i];
		const char *name = operand_variable(emitter, operand);
		const char *size = emit_text("%zu * sizeof *%s", operand->count, name);
		if (operand->is_restored && back)
			emit_line(emitter, "memcpy(%s, saved_%s, %s);", name, name, size);
		else if (operand->is_restored)
			emit_line(emitter, "void *saved_%s = memcpy(allocate(%s, 0), %s, %s);",
				  name, size, name, size);
	}
}

static void emit_timed_calls(struct emitter *emitter)
{
	use_helper(emitter, HELPER_SECONDS);
	emit_line(emitter, "double fastest = INFINITY;");
	emit_line(emitter, "for (long repeat = 0; repeat < REPEATS; repeat++) {");
	emitter->depth++;
	emit_copies(emitter, true);
	emit_updated_scalars(emitter);
	emit_line(emitter, "double started = seconds();");
	emit_call(emitter, emitter->replay->call);
	emit_line(emitter, "double elapsed = seconds() - started;");
	emit_line(emitter, "fastest = elapsed < fastest ? elapsed : fastest;");
	emitter->depth--;
	emit_line(emitter, "}");
}

static void emit_checksum(struct emitter *emitter)
{
	const struct invocation *call = emitter->replay->call;
	emit_line(emitter, "uint32_t crc = 0;");
	for (unsigned i = 0; i < function_of(call)->arg_count; i++) {
		size_t count = checksummed_elements(call, i);
		if (count == 0)
			continue;
		const char *name = operand_variable(emitter, call->operands[i]);
		use_helper(emitter, HELPER_CHECKSUM);
		emit_line(emitter, "crc = checksum(crc, %s, %zu * sizeof *%s);", name, count, name);
	}
	emit_line(emitter, "printf(\"checksum=%%08x\\n\", crc);");
}

static void emit_main(struct emitter *emitter)
{
	emit_operands(emitter);
	emit_earlier_calls(emitter);
	fputc('\n', emitter->out);
	emit_scalars(emitter, emitter->replay->call);
	emit_copies(emitter, false);
	fputc('\n', emitter->out);
	emit_timed_calls(emitter);
	fputc('\n', emitter->out);
	emit_outputs(emitter);
	emit_checksum(emitter);
	emit_line(emitter, "printf(\"seconds=%%.9f\\n\", fastest);");
	emit_line(emitter, "return 0;");
}

static void emit_program(FILE *out, const struct replay *replay, const struct job_options *options)
{
	struct memstream body;
	struct memstream declarations;
	struct emitter emitter = {memstream_open(&body), memstream_open(&declarations), replay,
				  options, .depth = 1};
	emit_main(&emitter);
	char *body_text = memstream_close(&body);
	char *declaration_text = memstream_close(&declarations);

	print_heading(out, &emitter);
	fputs("\n#define _POSIX_C_SOURCE 200809L\n#include <math.h>\n#include <stdint.h>\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n\n",
	      out);
	fprintf(out, "#define REPEATS %" PRId64 "\n",
		options->iterations ? options->iterations : DEFAULT_REPEATS);
	if (emitter.helpers >> HELPER_RANDOM & 1)
		fprintf(out, "#define SEED %" PRIu64 "U\n", replay->settings.seed);
	fputc('\n', out);
	print_prototypes(out, &emitter);
	fputc('\n', out);
	print_helpers(out, emitter.helpers);
	fprintf(out, "%sint main(%s)\n{\n%s}\n", declaration_text,
		emitter.helpers >> HELPER_READ & 1 ? "int argc, char **argv" : "void", body_text);
	free(body_text);
	free(declaration_text);
}

static bool scalars_fit(const struct replay *replay, struct problem *problem)
{
	for (size_t i = 0; i < replay->earlier_count; i++)
		if (!invocation_load(replay->earlier[i], problem))
			return false;
	return invocation_load(replay->call, problem);
}

/* Whatever a library prints as it loads or answers a query is kept out of the program. */
bool emit_job(const struct job *job, FILE *out, struct problem *problem)
{
	if (is_gpu_job(job))
		return gpu_job_emit(job, out, problem);
	struct replay replay = {0};
	int standard_output = dup(STDOUT_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	bool planned = become_worker(&job->options, problem) && job_plan(job, &replay, problem) &&
		       scalars_fit(&replay, problem);
	fflush(stdout);
	if (standard_output >= 0) {
		dup2(standard_output, STDOUT_FILENO);
		close(standard_output);
	}
	if (planned)
		emit_program(out, &replay, &job->options);
	replay_free(&replay);
	return planned;
}
