#include "bench/fft/line.h"

#include "bench/base/fill.h"
#include "bench/job/defaults.h"
#include "bench/job/transform_line.h"
#include "common/base/prefix.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* From fftw3.h. */
#define FFTW_DESTROY_INPUT 1U
#define FFTW_WISDOM_ONLY (1U << 21)

#define ALIGNED_REALS 16

bool is_fft_job(const struct job *job)
{
	return strcmp(job->line.function->routine->family, "fft") == 0;
}

static struct value input(const struct fft_line *line, const char *name)
{
	return routine_input(line->draft.function->routine, line->draft.inputs, name);
}

static int take_r2r_kind(const char **text)
{
	struct span name = {*text, strcspn(*text, ",")};
	*text += name.length;
	for (int kind = 0; kind < R2R_KIND_COUNT; kind++)
		if (span_is_in_any_case(name, r2r_kind_names[kind]))
			return kind;
	return -1;
}

static bool read_r2r_kinds(struct transform *transform, const char *text, struct problem *problem)
{
	if (transform->kind != TRANSFORM_R2R)
		return !text || strcmp(text, NO_R2R_KINDS) == 0 ||
		       FAIL(problem, "--r2r needs --kind r2r");
	if (!text)
		return FAIL(problem, "--kind r2r needs a function such as fftw_execute_r2r");
	bool is_sound = true;
	for (int i = 0; is_sound && i < transform->sizes.count; i++) {
		is_sound = i == 0 || skip_prefix(&text, ",");
		transform->r2r_kinds[i] = take_r2r_kind(&text);
		is_sound &= transform->r2r_kinds[i] >= 0;
	}
	return (is_sound && !*text) ||
	       FAIL(problem, "--r2r: expected a kind for each dimension, as in REDFT10,RODFT00");
}

static int64_t aligned(double reals)
{
	return ((int64_t)reals + ALIGNED_REALS - 1) / ALIGNED_REALS * ALIGNED_REALS;
}

static bool place_arrays(struct fft_line *line, struct problem *problem)
{
	const struct transform *transform = &line->transform;
	struct reach reaches[TRANSFORM_SIDES];
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		bool is_interleaved = transform_is_complex(transform, side) && !transform->is_split;
		line->arrays[side].unit = is_interleaved ? 2 : 1;
		reaches[side] = transform_reach(transform, side, line->arrays[side].unit);
	}
	if (transform->is_in_place)
		reaches[0] = reaches[1] = (struct reach){fmax(reaches[0].below, reaches[1].below),
							 fmax(reaches[0].above, reaches[1].above)};
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		struct fft_array *array = &line->arrays[side];
		if (!check_element_count("an array", reaches[side].below + reaches[side].above,
					 problem))
			return false;
		array->origin = aligned(reaches[side].below);
		array->count = array->origin + (int64_t)reaches[side].above;
		array->imaginary = transform->is_split ? aligned((double)array->count) : 1;
		array->count += transform->is_split ? array->imaginary : 0;
	}
	return true;
}

static bool read_options(struct fft_line *line, const struct job_options *options,
			 struct problem *problem)
{
	int64_t kind = input(line, "kind").integer;
	int64_t sign = input(line, "sign").integer;
	int64_t threads = options->threads ? options->threads : input(line, "nthreads").integer;
	if (options->data)
		return FAIL(problem, "--data does not work for an FFT");
	if (input(line, "kind").kind != VALUE_TEXT)
		return FAIL(problem, "--kind: expected c2c, r2c, c2r or r2r");
	if (input(line, "precision").kind != VALUE_TEXT)
		return FAIL(problem, "--precision: expected single or double");
	if (kind == TRANSFORM_C2C && input(line, "sign").kind != VALUE_TEXT)
		return FAIL(problem, "--sign: expected forward or backward");
	if ((kind == TRANSFORM_R2C && sign != TRANSFORM_FORWARD) ||
	    (kind == TRANSFORM_C2R && sign != TRANSFORM_BACKWARD))
		return FAIL(problem, "--sign: r2c is always forward, and c2r backward");
	if (threads < 0 || threads > INT_MAX)
		return FAIL(problem, "impossible number of threads");
	line->transform.kind = (enum transform_kind)kind;
	line->transform.is_in_place = input(line, "inplace").integer != 0;
	line->sign = (int)sign;
	line->threads = (int)threads;
	line->is_single = input(line, "precision").integer == TRANSFORM_SINGLE;
	/* The program's wisdom is not at hand, so the plan must be found again. */
	line->flags = (unsigned)input(line, "flags").integer & ~FFTW_WISDOM_ONLY;
	return true;
}

bool fft_line_read(struct fft_line *line, const struct job *job, struct problem *problem)
{
	*line = (struct fft_line){.draft = job->line};
	line->defaulted = apply_defaults(&line->draft);
	line->defaulted |= apply_default_text(&line->draft, "layout", CONTIGUOUS_LAYOUT);
	if (input(line, "kind").integer != TRANSFORM_R2R)
		line->defaulted |= apply_default_text(&line->draft, "r2r", NO_R2R_KINDS);
	if (!check_arguments(&line->draft, 0, problem) ||
	    !read_options(line, &job->options, problem))
		return false;
	return transform_read(&line->transform, &line->draft, problem) &&
	       read_r2r_kinds(&line->transform, input(line, "r2r").text, problem) &&
	       place_arrays(line, problem);
}

bool fft_overwrites_input(const struct fft_line *line)
{
	return line->transform.is_in_place || line->transform.kind == TRANSFORM_C2R ||
	       line->transform.kind == TRANSFORM_R2R || (line->flags & FFTW_DESTROY_INPUT);
}
