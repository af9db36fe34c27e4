#include "bench/emit/helpers.h"

#define CALLS(name) (1U << HELPER_##name)

/* From snippets.S. */
extern const char allocate_source[], check_source[], checksum_source[], copy_within_source[],
	first_failure_source[], list_of_source[], narrow_to_nearest_source[],
	narrow_towards_zero_source[], on_device_source[], on_host_source[], random_step_source[],
	read_array_source[], seconds_source[], select_none_source[], to_device_source[];

static const struct {
	const char *source;
	unsigned calls;
} helpers[HELPER_COUNT] = {
	[HELPER_CHECK] = {check_source, 0},
	[HELPER_ON_HOST] = {on_host_source, CALLS(CHECK)},
	[HELPER_ON_DEVICE] = {on_device_source, CALLS(CHECK)},
	[HELPER_TO_DEVICE] = {to_device_source, CALLS(ON_DEVICE)},
	[HELPER_LIST_OF] = {list_of_source, CALLS(ON_HOST) | CALLS(TO_DEVICE)},
	[HELPER_COPY_WITHIN] = {copy_within_source, CALLS(CHECK)},
	[HELPER_FIRST_FAILURE] = {first_failure_source, CALLS(ON_HOST)},
	[HELPER_ALLOCATE] = {allocate_source, 0},
	[HELPER_NEXT_RANDOM] = {random_step_source, 0},
	[HELPER_NARROW_TOWARDS_ZERO] = {narrow_towards_zero_source, 0},
	[HELPER_NARROW_TO_NEAREST] = {narrow_to_nearest_source, 0},
	[HELPER_CHECKSUM] = {checksum_source, 0},
	[HELPER_READ_ARRAY] = {read_array_source, CALLS(CHECKSUM)},
	[HELPER_SELECT_NONE] = {select_none_source, 0},
	[HELPER_SECONDS] = {seconds_source, 0},
};

/* Only the body is shared with diag-bench, which seeds its state again for each job. */
#define NEXT_RANDOM_FORMAT \
	"// Uniform in [-1, 1).\nstatic double next_random(void)\n{\n" \
	"\tstatic uint64_t state = SEED;\n%s}\n\n"

void print_helpers(FILE *out, unsigned used)
{
	for (unsigned i = HELPER_COUNT; i-- > 0;)
		if (used >> i & 1)
			used |= helpers[i].calls;
	for (unsigned i = 0; i < HELPER_COUNT; i++)
		if (used >> i & 1)
			fprintf(out, i == HELPER_NEXT_RANDOM ? NEXT_RANDOM_FORMAT : "%s\n",
				helpers[i].source);
}
