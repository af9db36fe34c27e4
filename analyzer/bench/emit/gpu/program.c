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

static const struct toolkit_part {
	const char *family;
	const char *header;
	const char *library;
} toolkit[] = {
	{"cublas", "cublas_v2.h", "-lcublas"},
	{"cublaslt", "cublasLt.h", "-lcublasLt"},
	{"cusolver", "cusolverDn.h", "-lcusolver"},
};

static const struct toolkit_part *toolkit_part_of(const struct routine *routine)
{
	const struct toolkit_part *part = toolkit;
	while (part < &toolkit[COUNT(toolkit) - 1] && strcmp(part->family, routine->family) != 0)
		part++;
	return part;
}

/* The catalog has BLAS's letters in place of these names. */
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

static const char *argument_text(const struct catalog_arg *arg, const struct argument *argument)
{
	switch (argument->kind) {
	case PASS_VALUE:
		return literal(arg, argument->value);
	case PASS_VALUE_ADDRESS:
		return emit_text("&(int%zu_t){%s}", 8 * argument->size,
				 literal(arg, argument->value));
	case PASS_VARIABLE:
		return argument->variable->name;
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

/* A query is given the workspace that it sizes, which does not exist yet. */
static bool is_unmade(const struct step *step, const struct argument *argument)
{
	return argument->buffer && argument->buffer->size && step->function->query;
}

static void emit_step(FILE *out, int depth, const struct step *step)
{
	if (step->workspace) {
		emit_buffer(out, step->workspace);
		return;
	}
	const struct argument *arguments = step->arguments;
	unsigned count = passed_count(step->function);
	for (unsigned i = 0; i < count; i++)
		if (arguments[i].kind == PASS_VARIABLE_ADDRESS)
			fprintf(out, "\t%s %s = 0;\n", arguments[i].variable->c_type,
				arguments[i].variable->name);
	int width =
		fprintf(out, "%.*sCHECK(%s(", depth, "\t\t", catalog_text(step->function->symbol));
	struct wrapped_list list = {out, depth + 1, .column = width + depth * (TAB_WIDTH - 1)};
	for (unsigned i = 0; i < count; i++)
		list_add(&list, is_unmade(step, &arguments[i])
					? "NULL"
					: argument_text(&catalog_args_of(step->function)[i],
							&arguments[i]));
	fputs("));\n", out);
	for (unsigned i = 0; i < count; i++)
		if (arguments[i].variable && arguments[i].variable->is_count_of_results)
			fprintf(out, "\tCHECK(%s == 0);\n", arguments[i].variable->name);
}

static void emit_copies(FILE *out, const struct replay_program *program, bool back)
{
	for (size_t i = 0; i < program->buffer_count; i++) {
		const struct buffer *buffer = program->buffers[i];
		const char *name = buffer->name;
		const char *copy = buffer->is_on_host ? "memcpy" : "copy_within";
		size_t size = layout_bytes(&buffer->layout);
		if (buffer->is_restored && back)
			fprintf(out, "\t\t%s(%s, %s_saved, %zu);\n", copy, name, name, size);
		else if (buffer->is_restored)
			fprintf(out, "\tvoid *%s_saved = %s(%zu);\n\t%s(%s_saved, %s, %zu);\n",
				name, buffer->is_on_host ? "on_host" : "on_device", size, copy,
				name, name, size);
	}
}

static void emit_statuses(FILE *out, const struct replay_program *program)
{
	for (size_t i = 0; i < program->buffer_count; i++) {
		const struct buffer *buffer = program->buffers[i];
		const char *name = buffer->name;
		if (buffer->is_status && buffer->is_on_host)
			fprintf(out, "\tprintf(\"%s=%%d\\n\", *%s_values);\n", name, name);
		else if (buffer->is_status)
			fprintf(out, "\tprintf(\"%s=%%d\\n\", first_failure(%s, %zu));\n", name,
				name, buffer->layout.extent);
	}
}

static void emit_main(FILE *out, const struct replay_program *program)
{
	fputs("\tCUdevice device;\n\tCUcontext context;\n\tCUevent start, stop;\n"
	      "\tCHECK(cuInit(0));\n\tCHECK(cuDeviceGet(&device, 0));\n"
	      "\tCHECK(cuDevicePrimaryCtxRetain(&context, device));\n"
	      "\tCHECK(cuCtxSetCurrent(context));\n"
	      "\tCHECK(cuEventCreate(&start, CU_EVENT_DEFAULT));\n"
	      "\tCHECK(cuEventCreate(&stop, CU_EVENT_DEFAULT));\n\n",
	      out);
	for (size_t i = 0; i < program->buffer_count; i++)
		if (!program->buffers[i]->size)
			emit_buffer(out, program->buffers[i]);
	for (size_t i = 0; i < program->set_up_count; i++)
		emit_step(out, 1, &program->set_up[i]);
	fputc('\n', out);
	emit_copies(out, program, false);
	fputs("\tfloat fastest = INFINITY, ms;\n"
	      "\tfor (long repeat = 0; repeat < REPEATS; repeat++) {\n",
	      out);
	emit_copies(out, program, true);
	fputs("\t\tCHECK(cuEventRecord(start, NULL));\n", out);
	emit_step(out, 2, &program->call);
	fputs("\t\tCHECK(cuEventRecord(stop, NULL));\n\t\tCHECK(cuEventSynchronize(stop));\n"
	      "\t\tCHECK(cuEventElapsedTime(&ms, start, stop));\n"
	      "\t\tfastest = ms < fastest ? ms : fastest;\n\t}\n\n",
	      out);
	emit_statuses(out, program);
	fputs("\tprintf(\"seconds=%.9f\\n\", fastest / 1e3);\n", out);
	for (size_t i = program->clean_up_count; i-- > 0;)
		emit_step(out, 1, &program->clean_up[i]);
	fputs("\treturn 0;\n", out);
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
		"-L\"$cuda/lib64\" -L\"$cuda/lib64/stubs\" -Wl,-rpath,\"$cuda/lib64\" %s -lcuda "
		"-lm",
		name, name, toolkit_part_of(routine)->library);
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

/* NVIDIA's header keeps from C the functions whose own types have half precision. */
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
	return !has_narrow_operand;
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
	emit_main(memstream_open(&printed), program);
	char *body = memstream_close(&printed);
	print_gpu_heading(out, program, options);
	fprintf(out,
		"\n#include <%s>\n#include <cuda.h>\n#include <math.h>\n#include <stdint.h>\n"
		"#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n",
		toolkit_part_of(program->line.function->routine)->header);
	print_repeats(out, options);
	fprintf(out, "#define SEED %" PRIu64 "U\n\n", (uint64_t)options->seed);
	if (!is_declared_for_c(&program->call))
		print_prototype(out, &program->call);
	print_gpu_helpers(out, body);
	fprintf(out, "int main(void)\n{\n%s}\n", body);
	free(body);
}
