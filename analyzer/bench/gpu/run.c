#include "bench/gpu/run.h"

#include "base/message.h"
#include "bench/base/shared_memory.h"
#include "bench/gpu/buffers.h"
#include "bench/gpu/build.h"
#include "bench/job/timing.h"
#include "common/call/call_text.h"

#include <dlfcn.h>
#include <ffi.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

union word {
	int64_t integer;
	float f32;
	double f64;
	const void *pointer;
};

struct loaded_call {
	void (*address)(void);
	ffi_cif cif;
	ffi_type *types[MOST_GPU_ARGUMENTS];
	void *values[MOST_GPU_ARGUMENTS];
	union word words[MOST_GPU_ARGUMENTS];
};

struct run {
	struct replay_program program;
	struct buffer_store store;
	void *library;
	size_t steps_made;
	struct loaded_call timed;
};

static union word word_of(const struct argument *argument, enum catalog_type type)
{
	const struct buffer *buffer = argument->buffer;
	switch (argument->kind) {
	case PASS_VALUE:
		return type == CATALOG_F32   ? (union word){.f32 = (float)argument->value.real}
		       : type == CATALOG_F64 ? (union word){.f64 = argument->value.real}
					     : (union word){argument->value.integer};
	case PASS_VALUE_ADDRESS:
		return (union word){.pointer = &argument->value.integer};
	case PASS_INTEGERS:
		return (union word){.pointer = argument->integers};
	case PASS_LONG_LONGS:
		return (union word){.pointer = argument->long_longs};
	case PASS_VARIABLE:
		return (union word){(int64_t)argument->variable->value};
	case PASS_VARIABLE_ADDRESS:
		return (union word){.pointer = &argument->variable->value};
	case PASS_BUFFER:
		return (union word){(int64_t)(buffer->is_listed ? buffer->list : buffer->address)};
	case PASS_BUFFER_ADDRESS:
		return (union word){.pointer = &buffer->address};
	default:
		return (union word){0};
	}
}

static ffi_type *ffi_type_for(const struct catalog_arg *arg)
{
	switch (arg->passing == CATALOG_BY_VALUE ? arg->type : CATALOG_POINTER) {
	case CATALOG_CHAR:
		return &ffi_type_sint8;
	case CATALOG_I32:
	case CATALOG_ENUM:
		return &ffi_type_sint32;
	case CATALOG_F32:
		return &ffi_type_float;
	case CATALOG_F64:
		return &ffi_type_double;
	default:
		return &ffi_type_uint64;
	}
}

static bool load(const struct run *run, const struct step *step, struct loaded_call *call)
{
	const char *symbol = catalog_text(step->function->symbol);
	void *address = dlsym(run->library, symbol);
	unsigned count = passed_count(step->function);
	if (!address)
		return FAIL(run->store.problem, "this release of the library has no %s", symbol);
	memcpy(&call->address, &address, sizeof address);
	for (unsigned i = 0; i < count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(step->function)[i];
		call->types[i] = ffi_type_for(arg);
		call->words[i] = word_of(&step->arguments[i], arg->type);
		call->values[i] = &call->words[i];
	}
	return ffi_prep_cif(&call->cif, FFI_DEFAULT_ABI, count, &ffi_type_sint32, call->types) ==
		       FFI_OK ||
	       FAIL(run->store.problem, "libffi cannot make this call");
}

static int make(struct loaded_call *call)
{
	ffi_arg status;
	ffi_call(&call->cif, call->address, &status, call->values);
	return (int)status;
}

/* Keeps the status among the draft's outputs. */
static bool succeeded(struct call_draft *draft, int status, struct problem *problem)
{
	const struct routine *routine = draft->function->routine;
	struct short_text buffer;
	draft_set(draft, routine->status, integer_value(status));
	struct value value = field_value(routine, routine->status, draft->outputs);
	return status == 0 ||
	       FAIL(problem, "%s gave %s", routine->name, value_text(&value, &buffer));
}

static bool found_results(const struct step *step, struct problem *problem)
{
	for (unsigned i = 0; i < passed_count(step->function); i++) {
		const struct variable *count = step->arguments[i].variable;
		if (count && count->is_count_of_results && count->value == 0)
			return FAIL(problem, "%s found no %s", catalog_text(step->function->name),
				    count->name);
	}
	return true;
}

/* A failed query or preparing call means that the library rejects the line, so the job has failed.
 * The first step only creates the handle, so a failure there means that the job cannot be run. */
static enum job_state make_step(struct run *run, const struct step *step)
{
	struct loaded_call call;
	struct call_draft draft;
	if (step->workspace)
		return buffer_make(&run->store, step->workspace) ? JOB_RAN : JOB_REFUSED;
	if (!load(run, step, &call))
		return JOB_REFUSED;
	draft_start(&draft, step->function);
	if (succeeded(&draft, make(&call), run->store.problem) &&
	    found_results(step, run->store.problem))
		return JOB_RAN;
	return step == run->program.set_up ? JOB_REFUSED : JOB_FAILED;
}

static enum job_state set_up(struct run *run)
{
	const struct replay_program *program = &run->program;
	for (size_t i = 0; i < program->buffer_count; i++)
		if (!program->buffers[i]->size && !buffer_make(&run->store, program->buffers[i]))
			return JOB_REFUSED;
	for (; run->steps_made < program->set_up_count; run->steps_made++) {
		enum job_state state = make_step(run, &program->set_up[run->steps_made]);
		if (state != JOB_RAN)
			return state;
	}
	for (size_t i = 0; i < program->buffer_count; i++)
		if (!buffer_save(&run->store, program->buffers[i]))
			return JOB_REFUSED;
	return load(run, &program->call, &run->timed) ? JOB_RAN : JOB_REFUSED;
}

static bool has_clear_status(const struct run *run, const struct buffer *buffer)
{
	const char *name = run->program.line.function->routine->name;
	int32_t status;
	size_t place;
	if (!buffer_status(&run->store, buffer, &status, &place))
		return false;
	if (status == 0)
		return true;
	return buffer->layout.extent == 1
		       ? FAIL(run->store.problem, "%s gave %s=%" PRId32, name, buffer->name, status)
		       : FAIL(run->store.problem, "%s gave %s[%zu]=%" PRId32, name, buffer->name,
			      place, status);
}

/* After a fault on the device, the context is unusable. The next job gets a new worker. */
static void exit_on_fault(const struct run *run, int status)
{
	if (driver_check(status, "waiting for the device", run->store.problem))
		return;
	print_message("%s: %s", run->program.line.function->routine->name,
		      run->store.problem->text);
	exit(EXIT_FAILURE);
}

/* The copies that restore the operands are queued before the start event, so they are not timed. */
static enum job_state time_on_device(void *context, uint64_t *ns, struct problem *problem)
{
	struct run *run = context;
	const struct driver *driver = run->store.driver;
	struct replay_program *program = &run->program;
	float ms = 0;
	for (size_t i = 0; i < program->buffer_count; i++)
		if (!buffer_restore(&run->store, program->buffers[i]))
			return JOB_REFUSED;
	exit_on_fault(run, driver->record(driver->start, NULL));
	int status = make(&run->timed);
	exit_on_fault(run, driver->record(driver->stop, NULL));
	exit_on_fault(run, driver->wait(driver->stop));
	exit_on_fault(run, driver->elapsed(&ms, driver->start, driver->stop));
	*ns = (uint64_t)llrint(ms * 1e6);
	bool is_sound = succeeded(&program->line, status, problem);
	for (size_t i = 0; i < program->buffer_count && is_sound; i++)
		is_sound = !program->buffers[i]->is_status ||
			   has_clear_status(run, program->buffers[i]);
	return is_sound ? JOB_RAN : JOB_FAILED;
}

/* An error in cleaning up does not replace the job's own. */
static void clean_up(struct run *run)
{
	const struct replay_program *program = &run->program;
	const struct driver *driver = run->store.driver;
	const struct problem result = *run->store.problem;
	exit_on_fault(run, driver->record(driver->stop, NULL));
	exit_on_fault(run, driver->wait(driver->stop));
	for (size_t i = program->clean_up_count; i-- > 0;)
		if (program->clean_up[i].undoes <= run->steps_made)
			make_step(run, &program->clean_up[i]);
	for (size_t i = 0; i < program->buffer_count; i++)
		buffer_free(&run->store, program->buffers[i]);
	*run->store.problem = result;
}

/* Gives a bit for each input word that the library sized. */
static uint64_t note_sizes(struct replay_program *program)
{
	uint64_t queried = 0;
	for (unsigned i = 0; i < passed_count(program->call.function); i++) {
		const struct field *field = program->line.arg_fields[i];
		const struct variable *size = program->call.arguments[i].variable;
		if (size && field && field_is_in_shape(program->line.function->routine, field) &&
		    draft_set(&program->line, field, integer_value((int64_t)size->value)))
			queried |= (uint64_t)1 << field->word;
	}
	return queried;
}

static enum job_state run_program(struct run *run, const struct job *job, struct outcome *outcome)
{
	struct problem *problem = &outcome->problem;
	const char *path;
	run->store = (struct buffer_store){driver_start(problem), problem};
	if (!run->store.driver)
		return JOB_REFUSED;
	run->library = gpu_library_with(run->program.set_up->function, job->options.library, &path,
					problem);
	if (!run->library)
		return JOB_REFUSED;
	outcome->served_by = share_text(path);
	fill_seed((uint64_t)job->options.seed);
	enum job_state state = set_up(run);
	if (state == JOB_RAN) {
		outcome->queried = note_sizes(&run->program);
		memcpy(outcome->inputs, run->program.line.inputs, sizeof outcome->inputs);
		state = job_repeat(time_on_device, run, &job->options, outcome);
	}
	memcpy(outcome->outputs, run->program.line.outputs, sizeof outcome->outputs);
	clean_up(run);
	return state;
}

void gpu_job_run(const struct job *job, struct outcome *outcome)
{
	struct run run = {0};
	bool built = replay_program_build(&run.program, job, &outcome->problem);
	memcpy(outcome->inputs, run.program.line.inputs, sizeof outcome->inputs);
	outcome->defaulted = run.program.defaulted;
	enum job_state state = built ? run_program(&run, job, outcome) : JOB_REFUSED;
	if (state == JOB_RAN && job->options.verify)
		outcome->verdict = (struct verdict){VERDICT_NOT_VERIFIED,
						    "the results of GPU calls cannot be checked"};
	replay_program_free(&run.program);
	outcome->state = state;
}
