#include "bench/emit/gpu/program.h"

#include "bench/emit/emitter.h"
#include "bench/emit/gpu/buffers.h"
#include "bench/emit/heading.h"
#include "bench/emit/syntax.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The catalog spells these enumerators as BLAS's letters, such as N for CUBLAS_OP_N. */
static const char *enumerator_literal(const char *enumeration, struct value value)
{
	static const struct {
		const char *enumeration;
		const char *names[3];
	} lettered[] = {
		{"cublasOperation_t", {"CUBLAS_OP_N", "CUBLAS_OP_T", "CUBLAS_OP_C"}},
		{"cublasFillMode_t",
		 {"CUBLAS_FILL_MODE_LOWER", "CUBLAS_FILL_MODE_UPPER", "CUBLAS_FILL_MODE_FULL"}},
		{"cublasSideMode_t", {"CUBLAS_SIDE_LEFT", "CUBLAS_SIDE_RIGHT"}},
		{"cublasDiagType_t", {"CUBLAS_DIAG_NON_UNIT", "CUBLAS_DIAG_UNIT"}},
	};
	if (strlen(value.text) > 1)
		return value.text;
	for (size_t i = 0; i < COUNT(lettered); i++)
		if (strcmp(lettered[i].enumeration, enumeration) == 0 && value.integer < 3)
			return lettered[i].names[value.integer];
	return emit_text("%" PRId64, value.integer);
}

static const char *enumeration_of(const struct catalog_arg *arg)
{
	return catalog_text(catalog_enumerations[arg->enumeration].name);
}

static const char *literal(const struct catalog_arg *arg, struct value value)
{
	if (value.kind == VALUE_TEXT)
		return enumerator_literal(enumeration_of(arg), value);
	if (value.kind == VALUE_REAL)
		return real_literal(value.real, value.single_precision);
	if (value.kind == VALUE_LETTER && isalnum((int)value.integer))
		return emit_text("'%c'", (char)value.integer);
	if (value.kind == VALUE_LETTER)
		return emit_text("%d", (int8_t)value.integer);
	return value.integer == INT64_MIN ? "INT64_MIN" : emit_text("%" PRId64, value.integer);
}

static const char *integers_literal(const struct argument *argument)
{
	bool is_long = argument->kind == PASS_LONG_LONGS;
	const char *list = "";
	for (size_t i = 0; i < argument->size; i++)
		list = emit_text("%s%s%lld", list, i ? ", " : "",
				 is_long ? argument->long_longs[i] : argument->integers[i]);
	return emit_text("((%s[]){%s})", is_long ? "long long" : "int", list);
}

static const char *argument_text(const struct catalog_arg *arg, const struct argument *argument)
{
	switch (argument->kind) {
	case PASS_VALUE:
		return literal(arg, argument->value);
	case PASS_VALUE_ADDRESS:
		return emit_text("&(int%zu_t){%s}", 8 * argument->size,
				 literal(arg, argument->value));
	case PASS_INTEGERS:
	case PASS_LONG_LONGS:
		return integers_literal(argument);
	case PASS_VARIABLE:
		return argument->variable->first_member
			       ? emit_text("%s.%s", argument->variable->name,
					   argument->variable->first_member)
			       : argument->variable->name;
	case PASS_VARIABLE_ADDRESS:
		return emit_text("&%s", argument->variable->name);
	case PASS_BUFFER:
		return emit_text("%s%s", argument->buffer->name,
				 argument->buffer->is_listed ? "_list" : "");
	case PASS_BUFFER_ADDRESS:
		return emit_text("&%s", argument->buffer->name);
	default:
		return "NULL";
	}
}

/* Some size queries take the workspace as an argument. It does not exist yet, so they get NULL. */
static bool is_unmade(const struct step *step, const struct argument *argument)
{
	return argument->buffer && argument->buffer->size && step->function->query;
}

static void emit_step(struct emitter *emitter, const struct step *step)
{
	if (step->workspace) {
		emit_buffer(emitter, step->workspace);
		return;
	}
	const struct argument *arguments = step->arguments;
	unsigned count = passed_count(step->function);
	for (unsigned i = 0; i < count; i++)
		if (arguments[i].kind == PASS_VARIABLE_ADDRESS)
			emit_line(emitter, "%s %s = %s;", arguments[i].variable->c_type,
				  arguments[i].variable->name,
				  arguments[i].variable->first_member ? "{0}" : "0");
	struct wrapped_list list =
		open_call(emitter, "CHECK(", catalog_text(step->function->symbol));
	for (unsigned i = 0; i < count; i++)
		list_add(&list, is_unmade(step, &arguments[i])
					? "NULL"
					: argument_text(&catalog_args_of(step->function)[i],
							&arguments[i]));
	fputs("));\n", emitter->out);
	for (unsigned i = 0; i < count; i++)
		if (arguments[i].variable && arguments[i].variable->is_count_of_results)
			emit_line(emitter, "CHECK(%s == 0);", arguments[i].variable->name);
}

static void emit_copies(struct emitter *emitter, const struct replay_program *program, bool back)
{
	for (size_t i = 0; i < program->buffer_count; i++) {
		const struct buffer *buffer = program->buffers[i];
		const char *name = buffer->name;
		const char *copy = buffer->is_on_host ? "memcpy" : "copy_within";
		size_t size = layout_bytes(&buffer->layout);
		if (!buffer->is_restored)
			continue;
		if (!buffer->is_on_host)
			use_helper(emitter, HELPER_COPY_WITHIN);
		if (back) {
			emit_line(emitter, "%s(%s, %s_saved, %zu);", copy, name, name, size);
		} else {
			emit_line(emitter, "void *%s_saved = %s(%zu);", name,
				  allocator_for(emitter, buffer), size);
			emit_line(emitter, "%s(%s_saved, %s, %zu);", copy, name, name, size);
		}
	}
}

static void emit_statuses(struct emitter *emitter, const struct replay_program *program)
{
	for (size_t i = 0; i < program->buffer_count; i++) {
		const struct buffer *buffer = program->buffers[i];
		const char *name = buffer->name;
		if (buffer->is_status && buffer->is_on_host) {
			emit_line(emitter, "printf(\"%s=%%d\\n\", *%s_values);", name, name);
		} else if (buffer->is_status) {
			use_helper(emitter, HELPER_FIRST_FAILURE);
			emit_line(emitter, "printf(\"%s=%%d\\n\", first_failure(%s, %zu));", name,
				  name, buffer->layout.extent);
		}
	}
}

static void emit_timed_calls(struct emitter *emitter, const struct replay_program *program)
{
	emit_line(emitter, "float fastest = INFINITY, ms;");
	open_block(emitter, "for (long repeat = 0; repeat < REPEATS; repeat++) {");
	emit_copies(emitter, program, true);
	emit_line(emitter, "CHECK(cuEventRecord(start, NULL));");
	emit_step(emitter, &program->call);
	emit_line(emitter, "CHECK(cuEventRecord(stop, NULL));");
	emit_line(emitter, "CHECK(cuEventSynchronize(stop));");
	emit_line(emitter, "CHECK(cuEventElapsedTime(&ms, start, stop));");
	emit_line(emitter, "fastest = ms < fastest ? ms : fastest;");
	close_block(emitter);
}

static void emit_main(struct emitter *emitter, const struct replay_program *program)
{
	use_helper(emitter, HELPER_CHECK);
	fputs("\tCUdevice device;\n\tCUcontext context;\n\tCUevent start, stop;\n"
	      "\tCHECK(cuInit(0));\n\tCHECK(cuDeviceGet(&device, 0));\n"
	      "\tCHECK(cuDevicePrimaryCtxRetain(&context, device));\n"
	      "\tCHECK(cuCtxSetCurrent(context));\n"
	      "\tCHECK(cuEventCreate(&start, CU_EVENT_DEFAULT));\n"
	      "\tCHECK(cuEventCreate(&stop, CU_EVENT_DEFAULT));\n\n",
	      emitter->out);
	for (size_t i = 0; i < program->buffer_count; i++)
		if (!program->buffers[i]->size)
			emit_buffer(emitter, program->buffers[i]);
	for (size_t i = 0; i < program->set_up_count; i++)
		emit_step(emitter, &program->set_up[i]);
	fputc('\n', emitter->out);
	emit_copies(emitter, program, false);
	emit_timed_calls(emitter, program);
	fputc('\n', emitter->out);
	emit_statuses(emitter, program);
	emit_line(emitter, "printf(\"seconds=%%.9f\\n\", fastest / 1e3);");
	for (size_t i = program->clean_up_count; i-- > 0;)
		emit_step(emitter, &program->clean_up[i]);
	emit_line(emitter, "return 0;");
}

static void print_gpu_heading(FILE *out, const struct replay_program *program,
			      const struct job_options *options)
{
	const struct routine *routine = program->line.function->routine;
	const char *name = routine->name;
	struct memstream line;
	print_opening(out, &program->line, options);
	fprintf(start_comment(&line, "Build"),
		"cuda=${CUDA_HOME:-/usr/local/cuda}; cc -Wall -Werror -o %s %s.c "
		"-I\"$cuda/include\" "
		"-L\"$cuda/lib64\" -L\"$cuda/lib64/stubs\" -Wl,-rpath,\"$cuda/lib64\" -l%s -lcuda "
		"-lm",
		name, name, catalog_text(catalog_family_of(routine->catalog)->c_library));
	end_comment(out, &line);
	start_comment(&line, "Run");
	if (options->library) {
		fputs("LD_PRELOAD=", line.stream);
		print_shell_word(line.stream, options->library);
		fputc(' ', line.stream);
	}
	fprintf(line.stream, "./%s", name);
	end_comment(out, &line);
	fputs("//\n", out);
	print_system_comment(out);
}

/* cuBLAS's header declares functions with half-precision parameters for C++ only. One that takes a
 * cudaDataType has void pointers instead, and is declared for C too. */
static bool is_declared_for_c(const struct step *call)
{
	bool has_narrow_operand = false;
	for (unsigned i = 0; i < call->function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(call->function)[i];
		const struct buffer *buffer =
			i < MOST_GPU_ARGUMENTS ? call->arguments[i].buffer : NULL;
		if (strcmp(enumeration_of(arg), "cudaDataType") == 0)
			return true;
		has_narrow_operand |= buffer && buffer->layout.type->kind == PART_NARROW;
	}
	return !has_narrow_operand ||
	       strcmp(catalog_text(catalog_family_of(call->function)->name), "cublas") != 0;
}

static void print_prototype(FILE *out, const struct step *call)
{
	fputs("// The header declares this for C++ only.\n", out);
	int width = fprintf(out, "cublasStatus_t %s(", catalog_text(call->function->symbol));
	struct wrapped_list list = {out, 1, .column = width};
	for (unsigned i = 0; i < passed_count(call->function); i++) {
		const struct catalog_arg *arg = &catalog_args_of(call->function)[i];
		const char *name = catalog_text(arg->name);
		const char *type = arg->enumeration ? enumeration_of(arg) : c_type(arg->type);
		list_add(&list, call->arguments[i].kind == PASS_VALUE
					? emit_text("%s %s", type, name)
					: emit_text("void *%s", name));
	}
	fputs(");\n\n", out);
}

void print_gpu_program(FILE *out, const struct replay_program *program,
		       const struct job_options *options)
{
	struct memstream printed;
	struct emitter emitter = {memstream_open(&printed), .options = options, .depth = 1};
	emit_main(&emitter, program);
	char *body = memstream_close(&printed);
	print_gpu_heading(out, program, options);
	fprintf(out,
		"\n#include <%s>\n#include <cuda.h>\n#include <math.h>\n#include <stdint.h>\n"
		"#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n",
		catalog_text(
			catalog_family_of(program->line.function->routine->catalog)->c_header));
	print_repeats(out, options);
	fprintf(out, "#define SEED %" PRIu64 "U\n\n", (uint64_t)options->seed);
	if (!is_declared_for_c(&program->call))
		print_prototype(out, &program->call);
	print_helpers(out, emitter.helpers);
	fprintf(out, "int main(void)\n{\n%s}\n", body);
	free(body);
}
