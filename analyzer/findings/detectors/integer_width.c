/* A caller that passes 32-bit integers to a library that reads 64. The library then takes whatever
 * lies next to each one in memory as its high half. */
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/catalog/replay_rules.h"
#include "findings/causes.h"
#include "findings/detector.h"
#include "findings/mkl_layers.h"
#include "model/facts.h"

#include <inttypes.h>
#include <stdlib.h>

/* No machine holds an array of this many elements. */
#define IMPOSSIBLE_SIZE ((int64_t)1 << 40)
/* A true size of over 2^32 has a low half below this once in 256 times. */
#define USUAL_SIZE (1 << 24)
#define IMPOSSIBLE_FLOPS_PER_NS 1e5

static const struct finding_kind integer_width = {.id = "integer-width",
						  .severity = SEVERITY_ERROR,
						  .cannot_be_repeated = true,
						  .has_misread_arguments = true};

struct width_state {
	bool was_rejected; /* an error handler has run since the program's last call ended */
};

static bool is_library_integer(const struct routine *routine, const struct field *field)
{
	return field->role == FIELD_INPUT && field->catalog_arg >= 0 &&
	       catalog_args_of(routine->catalog)[field->catalog_arg].type == CATALOG_INT;
}

static bool seems_misread(int64_t value)
{
	int32_t low = (int32_t)value;
	return value != low && (value < 0 || value >= IMPOSSIBLE_SIZE ||
				(low != 0 && low > -USUAL_SIZE && low < USUAL_SIZE));
}

/* The least and the greatest of the integers that seem misread, or 0. */
struct suspects {
	int64_t least;
	int64_t greatest;
};

static struct suspects suspects_of(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	struct suspects suspects = {0};
	FOR_EACH_FIELD(field, routine) {
		if (field->type != FIELD_SIGNED || !is_library_integer(routine, field))
			continue;
		int64_t value = call_value(call, field).integer;
		/* An increment may be the distance between any two addresses. */
		if (!seems_misread(value) ||
		    (call->ending == ENDED_BY_RETURN && has_prefix(field->name, "inc")))
			continue;
		suspects.least = value < suspects.least ? value : suspects.least;
		suspects.greatest = value > suspects.greatest ? value : suspects.greatest;
	}
	return suspects;
}

static bool exceeds_memory(const struct call *call, int64_t elements)
{
	const struct fact *memory = fact_of(call->thread->process, "hardware", "memory_bytes");
	return elements >= IMPOSSIBLE_SIZE ||
	       (memory && memory->kind == FACT_NUMBER &&
		(uint64_t)elements * sizeof(float) > strtoull(memory->value, NULL, 10));
}

/* A forwarder, such as Julia's libblastrampoline, passes a size whose high half is negative on
 * purpose, to learn the width of the library behind it. */
static bool is_probe(const struct call *call)
{
	const struct catalog_family *family = catalog_family_of(call->function->routine->catalog);
	const struct object_file *caller = call->site_object;
	return call->ending == ENDED_BY_RETURN && caller && caller->soname &&
	       matches_any_glob(catalog_text(family->sonames), caller->soname);
}

/* Sizes of over 32 bits are what such a library is for, so the call must also have gone wrong. */
static bool is_mismatch(const struct call *call, bool was_rejected)
{
	const struct routine *routine = call->function->routine;
	struct suspects suspects = suspects_of(call);
	if (suspects.least < 0 || suspects.greatest == 0)
		return suspects.least < 0 && !is_probe(call);
	if (was_rejected || (call_failed(call) && call_value(call, routine->status).integer < 0))
		return true;
	double flops = routine_flops(routine, call->inputs);
	if (call->ending == ENDED_BY_RETURN)
		return !call->is_query &&
		       flops > IMPOSSIBLE_FLOPS_PER_NS * (double)call->elapsed_ns;
	return exceeds_memory(call, suspects.greatest) ||
	       flops > (double)IMPOSSIBLE_SIZE * (double)IMPOSSIBLE_SIZE;
}

static char *message_for(const struct call *call, bool was_rejected)
{
	const struct routine *routine = call->function->routine;
	struct memstream text;
	FILE *out = memstream_open(&text);
	if (was_rejected || call_failed(call))
		fprintf(out, "%s rejected its arguments", routine->name);
	else if (call->ending != ENDED_UNFINISHED)
		fprintf(out, "%s was given impossible sizes", routine->name);
	else if (call->thread->process->fate == PROCESS_RUNNING)
		fprintf(out, "the process is still in %s", routine->name);
	else
		fprintf(out, "the process ended in %s", routine->name);
	fprintf(out,
		": %s takes 64-bit integers, and the caller seems to pass 32-bit ones; the low "
		"halves are",
		call->function->library->soname);
	FOR_EACH_FIELD(field, routine)
		if (is_library_integer(routine, field) &&
		    call_value(call, field).kind == VALUE_SIGNED)
			fprintf(out, " %s=%" PRId32, field->name,
				(int32_t)call_value(call, field).integer);
	return memstream_close(&text);
}

static void advise(struct finding *finding, const struct call *call)
{
	const char *other_way = " Or make the caller's integers 64-bit (int64_t, or gfortran "
				"-fdefault-integer-8).";
	struct mkl_layer layer;
	free(finding->fix);
	finding->setting = NULL;
	if (mkl_layer_of(call, &layer))
		advise_mkl_layer(finding, call, (struct mkl_layer){.is_gnu = layer.is_gnu},
				 other_way);
	else
		finding->fix = format_text("Link with the library's 32-bit build, which has no 64 "
					   "in its name.%s",
					   other_way);
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	struct width_state *width = state;
	const struct function *function = call->function;
	if (!function->routine->catalog || !function->library)
		return;
	if (!call_is_outermost(call)) {
		width->was_rejected |= catalog_is_error_handler(function->routine->catalog);
		return;
	}
	bool was_rejected = width->was_rejected;
	width->was_rejected = false;
	if (!is_mismatch(call, was_rejected))
		return;
	explain_failure(context->list, call);
	struct finding *finding = finding_repeat(context->list, &integer_width,
						 (uintptr_t)function->library->soname, call);
	if (!finding)
		return;
	finding->message = message_for(call, was_rejected);
	finding->is_numbered = true;
	advise(finding, call);
}

const struct detector integer_width_detector = {
	.kinds = {&integer_width},
	.state_size = sizeof(struct width_state),
	.call_classes = CALLS_WITH_WIDE_INTEGERS,
	.add_call = add_call,
};
