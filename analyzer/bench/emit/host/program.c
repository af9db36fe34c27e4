#include "bench/emit/host/program.h"

#include "bench/emit/host/calls.h"
#include "bench/emit/host/heading.h"
#include "bench/emit/host/names.h"
#include "bench/emit/host/operands.h"
#include "bench/emit/syntax.h"
#include "bench/host/checksum.h"
#include "common/base/memstream.h"

#include <inttypes.h>
#include <stdlib.h>

static void emit_earlier_calls(struct emitter *emitter, const struct replay *replay)
{
	for (size_t i = 0; i < replay->earlier_count; i++) {
		fputc('\n', emitter->out);
		open_block(emitter, "{ // This call only prepares the operands.");
		emit_scalars(emitter, replay, replay->earlier[i]);
		emit_call(emitter, replay, replay->earlier[i]);
		close_block(emitter);
	}
}

static void emit_copies(struct emitter *emitter, const struct replay *replay, bool back)
{
	for (size_t i = 0; i < replay->operand_count; i++) {
		const struct operand *operand = replay->operands[i];
		const char *name = operand_variable(replay, operand);
		const char *size = emit_text("%zu * sizeof *%s", operand->count, name);
		if (operand->is_restored && back)
			emit_line(emitter, "memcpy(%s, saved_%s, %s);", name, name, size);
		else if (operand->is_restored)
			emit_line(emitter, "void *saved_%s = memcpy(allocate(%s, 0), %s, %s);",
				  name, size, name, size);
	}
}

static void emit_timed_calls(struct emitter *emitter, const struct replay *replay)
{
	use_helper(emitter, HELPER_SECONDS);
	emit_line(emitter, "double fastest = INFINITY;");
	open_block(emitter, "for (long repeat = 0; repeat < REPEATS; repeat++) {");
	emit_copies(emitter, replay, true);
	emit_updated_scalars(emitter, replay);
	emit_line(emitter, "double started = seconds();");
	emit_call(emitter, replay, replay->call);
	emit_line(emitter, "double elapsed = seconds() - started;");
	emit_line(emitter, "fastest = elapsed < fastest ? elapsed : fastest;");
	close_block(emitter);
}

static void emit_checksum(struct emitter *emitter, const struct replay *replay)
{
	const struct invocation *call = replay->call;
	emit_line(emitter, "uint32_t crc = 0;");
	for (unsigned i = 0; i < function_of(call)->arg_count; i++) {
		size_t count = checksummed_elements(call, i);
		if (count == 0)
			continue;
		const char *name = operand_variable(replay, call->operands[i]);
		use_helper(emitter, HELPER_CHECKSUM);
		emit_line(emitter, "crc = checksum(crc, %s, %zu * sizeof *%s);", name, count, name);
	}
	emit_line(emitter, "printf(\"checksum=%%08x\\n\", crc);");
}

static void emit_main(struct emitter *emitter, const struct replay *replay)
{
	emit_operands(emitter, replay);
	emit_earlier_calls(emitter, replay);
	fputc('\n', emitter->out);
	emit_scalars(emitter, replay, replay->call);
	emit_copies(emitter, replay, false);
	fputc('\n', emitter->out);
	emit_timed_calls(emitter, replay);
	fputc('\n', emitter->out);
	emit_outputs(emitter, replay);
	emit_checksum(emitter, replay);
	emit_line(emitter, "printf(\"seconds=%%.9f\\n\", fastest);");
	emit_line(emitter, "return 0;");
}

void print_host_program(FILE *out, const struct replay *replay, const struct job_options *options)
{
	struct memstream body;
	struct memstream declarations;
	struct emitter emitter = {memstream_open(&body), memstream_open(&declarations), options,
				  .depth = 1};
	emit_main(&emitter, replay);
	char *body_text = memstream_close(&body);
	char *declaration_text = memstream_close(&declarations);

	print_heading(out, &emitter, replay);
	fputs("\n#define _POSIX_C_SOURCE 200809L\n#include <math.h>\n#include <stdint.h>\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n\n",
	      out);
	print_repeats(out, options);
	if (uses_helper(&emitter, HELPER_NEXT_RANDOM))
		fprintf(out, "#define SEED %" PRIu64 "U\n", replay->settings.seed);
	fputc('\n', out);
	print_prototypes(out, &emitter, replay);
	fputc('\n', out);
	print_helpers(out, emitter.helpers);
	fprintf(out, "%sint main(%s)\n{\n%s}\n", declaration_text,
		uses_helper(&emitter, HELPER_READ_ARRAY) ? "int argc, char **argv" : "void",
		body_text);
	free(body_text);
	free(declaration_text);
}
