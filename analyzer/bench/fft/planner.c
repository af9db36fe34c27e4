#include "bench/fft/planner.h"

#include "bench/emit/syntax.h"

#include <dlfcn.h>

#define GURU_PARAMETERS int, const struct dimension *, int, const struct dimension *

typedef void any_function(void);
typedef void plan_function(void *);

static const struct catalog_function *planner_for(const char *prefix,
						  const struct transform *transform)
{
	static const char *const kinds[] = {[TRANSFORM_C2C] = "dft",
					    [TRANSFORM_R2C] = "dft_r2c",
					    [TRANSFORM_C2R] = "dft_c2r",
					    [TRANSFORM_R2R] = "r2r"};
	const char *name = emit_text("%s_plan_guru64_%s%s", prefix,
				     transform->is_split ? "split_" : "", kinds[transform->kind]);
	return catalog_find(name, strlen(name));
}

static any_function *function_in(void *library, const struct fft_planner *planner, const char *name)
{
	void *address = dlsym(library, emit_text("%s_%s", planner->prefix, name));
	any_function *function;
	memcpy(&function, &address, sizeof function);
	return function;
}

/* FFTW has a file for each precision. The double one stands for both, as on the system. */
static bool find_planner(struct fft_planner *planner, const struct fft_line *line,
			 struct problem *problem)
{
	struct entry_point twin;
	struct problem ignored;
	if (library_find(planner->function, &planner->entry, problem)) {
		planner->is_fallback = library_is_fallback(planner->function, &planner->entry);
		return true;
	}
	const struct catalog_function *in_double = planner_for("fftw", &line->transform);
	if (!line->is_single || !library_find(in_double, &twin, &ignored))
		return false;
	planner->is_fallback = library_is_fallback(in_double, &twin);
	void *library = library_load_beside(twin.path, "libfftw3f", ".so.3");
	return library && library_find_in(library, planner->function, &planner->entry);
}

bool fft_planner_find(struct fft_planner *planner, const struct fft_line *line,
		      struct problem *problem)
{
	*planner = (struct fft_planner){.prefix = line->is_single ? "fftwf" : "fftw"};
	planner->function = planner_for(planner->prefix, &line->transform);
	if (!find_planner(planner, line, problem))
		return false;
	const char *path = planner->entry.path;
	planner->library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	if (!planner->library || !function_in(planner->library, planner, "execute") ||
	    !function_in(planner->library, planner, "destroy_plan"))
		return FAIL(problem, "%s has only part of FFTW's interface", path);
	if (line->threads > 0 && function_in(planner->library, planner, "init_threads"))
		planner->threads_library = planner->library;
	if (line->threads <= 1 || planner->threads_library)
		return true;
	const char *name = line->is_single ? "libfftw3f_threads" : "libfftw3_threads";
	planner->threads_library = library_load_beside(path, name, ".so.3");
	return planner->threads_library ||
	       FAIL(problem, "%d threads need %s.so.3 beside %s", line->threads, name, path);
}

/* With split arrays FFTW has no sign. A backward transform swaps the two parts instead. */
size_t fft_pointers(const struct fft_line *line, struct fft_pointer pointers[MOST_FFT_POINTERS])
{
	const struct transform *transform = &line->transform;
	bool is_swapped = transform->kind == TRANSFORM_C2C && line->sign == TRANSFORM_BACKWARD;
	size_t count = 0;
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		const struct fft_array *array = &line->arrays[side];
		int parts = transform->is_split && transform_is_complex(transform, side) ? 2 : 1;
		for (int part = 0; part < parts; part++) {
			bool is_imaginary = parts == 2 && part != is_swapped;
			pointers[count++] = (struct fft_pointer){
				side, array->origin + (is_imaginary ? array->imaginary : 0)};
		}
	}
	return count;
}

static void *call_planner(any_function *planner, const struct fft_line *line, void **data,
			  size_t count)
{
	const struct transform *transform = &line->transform;
#define CALL(types, ...) \
	((void *(*)types)planner)(transform->sizes.count, transform->sizes.each, \
				  transform->batch.count, transform->batch.each, data[0], data[1], \
				  __VA_ARGS__)
	if (fft_planner_takes_sign(line))
		return CALL((GURU_PARAMETERS, void *, void *, int, unsigned), line->sign,
			    line->flags);
	if (transform->kind == TRANSFORM_R2R)
		return CALL((GURU_PARAMETERS, void *, void *, const int *, unsigned),
			    transform->r2r_kinds, line->flags);
	if (count == 2)
		return CALL((GURU_PARAMETERS, void *, void *, unsigned), line->flags);
	if (count == 3)
		return CALL((GURU_PARAMETERS, void *, void *, void *, unsigned), data[2],
			    line->flags);
	return CALL((GURU_PARAMETERS, void *, void *, void *, void *, unsigned), data[2], data[3],
		    line->flags);
#undef CALL
}

static void use_threads(const struct fft_planner *planner, int threads)
{
	if (!planner->threads_library)
		return;
	any_function *start = function_in(planner->threads_library, planner, "init_threads");
	any_function *set = function_in(planner->threads_library, planner, "plan_with_nthreads");
	if (start && set && ((int (*)(void))start)())
		((void (*)(int))set)(threads);
}

/* A process runs many lines, and none may gain from another's wisdom or threads. */
struct fft_plan fft_plan(const struct fft_planner *planner, const struct fft_line *line,
			 void *const arrays[TRANSFORM_SIDES])
{
	struct fft_pointer pointers[MOST_FFT_POINTERS];
	void *data[MOST_FFT_POINTERS] = {0};
	size_t count = fft_pointers(line, pointers);
	for (size_t i = 0; i < count; i++)
		data[i] = (char *)arrays[pointers[i].side] +
			  pointers[i].offset * (line->is_single ? sizeof(float) : sizeof(double));
	any_function *forget_wisdom = function_in(planner->library, planner, "forget_wisdom");
	if (forget_wisdom)
		forget_wisdom();
	use_threads(planner, line->threads);
	void *plan = call_planner(planner->entry.address, line, data, count);
	use_threads(planner, 0);
	return (struct fft_plan){
		plan, (plan_function *)function_in(planner->library, planner, "execute"),
		(plan_function *)function_in(planner->library, planner, "destroy_plan")};
}
