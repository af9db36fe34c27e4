/* Advice on what a program does with its matrices. The preload samples some of a site's calls, and
 * the shares that it found are applied to the time of them all. */
#include "common/base/allocate.h"
#include "common/base/hash.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/catalog/matrix_roles.h"
#include "findings/detector.h"
#include "findings/matrix_fixes.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A solver such as numpy.linalg.solve runs a few frames of its package. With more, the user has
 * called something larger, and cannot change how it solves. */
#define MOST_FRAMES_OF_A_SOLVER 4

/* An inverse that is multiplied more often may be quicker than as many solves. */
#define MOST_PRODUCTS_OF_AN_INVERSE 8
/* A solve for one vector is limited by memory, and takes about as long as one for this many. */
#define LEAST_VECTORS_OF_A_SOLVE 8
/* Of a call that factors and then solves for the identity, the share of the second step. */
#define INVERTING_SHARE_OF_A_SOLVE 0.65

#define LEAST_CALLS_OF_A_LOOP 16
#define LEAST_SHARE_OF_READY_VECTORS 0.5
#define SHARE_SAVED_BY_ONE_PRODUCT 0.8

static const struct finding_kind repeated_factorization = {.id = "repeated-factorization",
							   .severity = SEVERITY_NOTE};
static const struct finding_kind explicit_inverse = {.id = "explicit-inverse",
						     .severity = SEVERITY_NOTE};
static const struct finding_kind matrix_vector_loop = {.id = "matrix-vector-loop",
						       .severity = SEVERITY_NOTE};

/* All the calls, sampled or not, that one of the process's matrix uses is about. */
struct site {
	const struct matrix_use *use;
	struct site *next_size; /* of the same function and place */
	const struct field *m;	/* each NULL if the function has no such argument */
	const struct field *n;
	const struct field *nrhs;
	unsigned roles;
	struct call_copy example;
	uint64_t calls;
	uint64_t total_ns;
	uint64_t first_ns;
	uint64_t end_ns;
	double right_sides;

	const struct finding_kind *kind; /* of the advice that it earns, or NULL */
	double saving_ns;
};

struct sites {
	struct site *items; /* NULL until the process's first call */
	size_t count;
	struct hash_table by_place;
};

static const struct field *input_named(const struct routine *routine, const char *name)
{
	FOR_EACH_FIELD(field, routine)
		if (field->role == FIELD_INPUT && strcmp(field->name, name) == 0)
			return field;
	return NULL;
}

static uint64_t size_in(const struct call *call, const struct field *field)
{
	return field ? (uint64_t)call_value(call, field).integer : 0;
}

/* Of a call that one library passes to another, the trace shows the second. So this uses the
 * function's name. */
static uint64_t place_key(const struct function *function, const struct source_line *source,
			  uint64_t offset)
{
	return hash_word(
		hash_word(hash_word(0, (uintptr_t)function->routine->name), (uintptr_t)source),
		offset);
}

static void add_to_place(struct sites *sites, struct site *site)
{
	uint64_t key = place_key(site->use->function, site->use->source, site->use->site_offset);
	struct site *last = hash_table_find(&sites->by_place, key, NULL, NULL);
	while (last && last->next_size)
		last = last->next_size;
	if (last)
		last->next_size = site;
	else
		hash_table_add(&sites->by_place, key, site);
}

static void start_process(struct sites *sites, const struct process *process)
{
	sites->count = process->matrix_use_count;
	sites->items = allocate(sites->count * sizeof *sites->items);
	for (size_t i = 0; i < sites->count; i++) {
		const struct routine *routine = process->matrix_uses[i].function->routine;
		sites->items[i] = (struct site){
			.use = &process->matrix_uses[i],
			.m = input_named(routine, "m"),
			.n = input_named(routine, "n"),
			.nrhs = input_named(routine, "nrhs"),
			.roles = routine->catalog ? catalog_matrix_roles(routine->catalog) : 0,
			.first_ns = UINT64_MAX,
		};
		add_to_place(sites, &sites->items[i]);
	}
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct sites *sites = state;
	if (call->thread->process->matrix_use_count == 0 || call->is_query || call->count == 0)
		return;
	if (!sites->items)
		start_process(sites, call->thread->process);
	uint64_t key = place_key(call->function, call->source, call->site_offset);
	for (struct site *site = hash_table_find(&sites->by_place, key, NULL, NULL); site;
	     site = site->next_size) {
		if (site->use->m != size_in(call, site->m) ||
		    site->use->n != size_in(call, site->n))
			continue;
		if (call->start_ns < site->first_ns)
			copy_call(&site->example, call);
		uint64_t end_ns =
			call->totals ? call->totals->last_start_ns + call->elapsed_ns / call->count
				     : call->start_ns + call->elapsed_ns;
		site->first_ns = MIN(site->first_ns, call->start_ns);
		site->end_ns = MAX(site->end_ns, end_ns);
		site->calls += call->count;
		site->total_ns += call->elapsed_ns;
		site->right_sides += (double)size_in(call, site->nrhs) * (double)call->count;
		return;
	}
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)MIN(part, whole) / (double)whole : 0;
}

/* Threads' calls may overlap. */
static double wall_ns_of(const struct site *site)
{
	return (double)MIN(site->total_ns, site->end_ns - site->first_ns);
}

static double share_repeated(const uint64_t *counts)
{
	if (counts[MATRIX_SAME] <= counts[MATRIX_CHANGED])
		return 0;
	return share(counts[MATRIX_ALIKE], counts[MATRIX_SAMPLED]) *
	       share(counts[MATRIX_SAME], counts[MATRIX_SAME] + counts[MATRIX_CHANGED]);
}

static bool makes_inverses(const struct site *site)
{
	return 2 * site->use->counts[MATRIX_INVERSES] > site->use->counts[MATRIX_SAMPLED];
}

/* Factoring takes 2n^3/3 operations, and each right side 2n^2, which must still be done. */
static double saving_from_factoring_once(const struct site *site)
{
	/* A lone call may repeat another line's matrix, but it has no loop to be moved out of. */
	if (!(site->roles & ANY_FACTORING_ROLE) || site->calls < 2)
		return 0;
	double n = (double)MAX(site->use->n, 1);
	double right_sides = makes_inverses(site) ? 0 : site->right_sides / (double)site->calls;
	return wall_ns_of(site) * share_repeated(site->use->counts) * n / (n + 3 * right_sides);
}

/* A solve is taken to be half as quick as a product, so it gains nothing for n/2 vectors. */
static double saving_from_solving(const struct site *site)
{
	const uint64_t *counts = site->use->counts;
	double multiplied = (double)counts[MATRIX_INVERSES_MULTIPLIED];
	if (multiplied == 0 ||
	    (double)counts[MATRIX_PRODUCTS] > MOST_PRODUCTS_OF_AN_INVERSE * multiplied)
		return 0;
	double later_products = (double)counts[MATRIX_PRODUCTS] / multiplied - 1;
	double vectors = (double)counts[MATRIX_PRODUCT_VECTORS] / multiplied +
			 LEAST_VECTORS_OF_A_SOLVE * later_products;
	return wall_ns_of(site) *
	       share(counts[MATRIX_INVERSES_MULTIPLIED], counts[MATRIX_SAMPLED]) *
	       (site->roles & ANY_FACTORING_ROLE ? INVERTING_SHARE_OF_A_SOLVE : 1) *
	       MIN(1, 1 - 2 * vectors / (double)MAX(site->use->n, 1));
}

static bool is_called_from(const struct call *call, const char *file_globs)
{
	return call->site_object && matches_any_glob(file_globs, basename(call->site_object->path));
}

/* Whether the user's line asks for this very call, and not for something larger that makes it. */
static bool is_users_choice(const struct site *site)
{
	const struct call *call = &site->example.call;
	if (!call->source)
		return call_is_from_users_code(call);
	enum dialect dialect = dialect_of_call(call);
	if (dialect == DIALECT_R)
		return is_called_from(call, "R libR.so lapack.so");
	if (dialect == DIALECT_OCTAVE)
		return is_called_from(call, "liboctave* liboctinterp*");
	return site->use->library_frames <= MOST_FRAMES_OF_A_SOLVER;
}

/* NumPy loops over a stack of vectors in one call, and then fills one array with the results. */
static bool is_users_loop(const struct site *site)
{
	const uint64_t *counts = site->use->counts;
	const struct call *call = &site->example.call;
	if (dialect_of_process(call->thread->process) != DIALECT_NUMPY)
		return true;
	return site->use->library_frames == 0 &&
	       is_called_from(call, "_multiarray_umath.* _fblas.* libtorch*") &&
	       2 * counts[MATRIX_RESULTS_ADJACENT] <= counts[MATRIX_SAMPLED];
}

/* A recurrence that is run again finds its old vectors in place, so even a few vectors that were
 * written late rule a site out. */
static double saving_from_one_product(const struct site *site)
{
	const uint64_t *counts = site->use->counts;
	if (!(site->roles & ROLE_MATRIX_VECTOR) || site->calls < LEAST_CALLS_OF_A_LOOP ||
	    counts[MATRIX_VECTORS_REWRITTEN] > 0 || !is_users_loop(site) ||
	    share(counts[MATRIX_VECTORS_READY], counts[MATRIX_SAMPLED]) <
		    LEAST_SHARE_OF_READY_VECTORS)
		return 0;
	return wall_ns_of(site) * share_repeated(counts) * SHARE_SAVED_BY_ONE_PRODUCT;
}

static void consider(struct site *site, const struct finding_kind *kind, double saving_ns)
{
	if (saving_ns >= 1 && saving_ns > site->saving_ns) {
		site->kind = kind;
		site->saving_ns = saving_ns;
	}
}

static void judge(struct site *site)
{
	if (site->calls == 0 || !is_users_choice(site))
		return;
	consider(site, &repeated_factorization, saving_from_factoring_once(site));
	consider(site, &explicit_inverse, saving_from_solving(site));
	consider(site, &matrix_vector_loop, saving_from_one_product(site));
}

static enum matrix_fix fix_for(const struct site *site)
{
	if (site->kind == &explicit_inverse)
		return FIX_SOLVE;
	if (site->kind == &matrix_vector_loop)
		return FIX_ONE_PRODUCT;
	if ((site->roles & ROLE_DECOMPOSES) ||
	    (makes_inverses(site) && !site->use->counts[MATRIX_INVERSES_MULTIPLIED]))
		return FIX_KEEP_RESULT;
	if (site->roles & ROLE_LEAST_SQUARES)
		return FIX_KEEP_QR;
	return site->roles & ROLE_CHOLESKY ? FIX_KEEP_CHOLESKY : FIX_KEEP_FACTORS;
}

static char *message_for(const struct site *site, uint64_t cost_ns)
{
	const struct matrix_use *use = site->use;
	const struct source_line *source = call_source(&site->example.call);
	const char *place = source ? source_label(source, false) : "the program";
	uint64_t rows = site->m ? use->m : use->n;
	struct short_text cost = duration_text(cost_ns);
	if (site->kind == &explicit_inverse)
		return format_text("%s inverts a %" PRIu64 "x%" PRIu64 " matrix and the inverse is "
				   "then multiplied, which cost about %s more than solving",
				   place, rows, use->n, cost.text);
	if (site->kind == &matrix_vector_loop)
		return format_text("%s makes %" PRIu64 " independent products of one %" PRIu64
				   "x%" PRIu64
				   " matrix and a vector, which cost about %s more than "
				   "one product of matrices",
				   place, site->calls, rows, use->n, cost.text);
	return format_text("%s factors the same %" PRIu64 "x%" PRIu64 " matrix again in about %.0f "
			   "of %" PRIu64 " calls, which cost about %s; it was identical in %" PRIu64
			   " of %" PRIu64 " full comparisons",
			   place, rows, use->n, share_repeated(use->counts) * (double)site->calls,
			   site->calls, cost.text, use->counts[MATRIX_SAME],
			   use->counts[MATRIX_SAME] + use->counts[MATRIX_CHANGED]);
}

static uint64_t line_key(const struct site *site)
{
	const struct source_line *source = call_source(&site->example.call);
	/* A whole function that has no line numbers may hold several causes. */
	return hash_word((uintptr_t)source, source && source->line ? 0 : (uintptr_t)site->kind);
}

/* One line gets one piece of advice: that of its site with most to save. */
static void advise_on_line(struct sites *sites, struct site *best, struct finding_list *list)
{
	struct site chosen = *best;
	uint64_t key = line_key(best);
	double saving_ns = 0;
	for (struct site *site = sites->items; site < sites->items + sites->count; site++) {
		if (!site->kind || line_key(site) != key)
			continue;
		saving_ns += site->kind == chosen.kind ? site->saving_ns : 0;
		site->kind = NULL;
	}
	struct finding *finding =
		finding_advise(list, chosen.kind, key, &best->example.call, (uint64_t)saving_ns);
	if (!finding)
		return;
	finding->message = message_for(&chosen, finding->cost_ns);
	finding->fix = format_text(
		"%s", matrix_fix_text(fix_for(&chosen), dialect_of_call(&best->example.call)));
}

static struct site *site_with_most_to_save(const struct sites *sites)
{
	struct site *best = NULL;
	for (struct site *site = sites->items; site < sites->items + sites->count; site++)
		if (site->kind && (!best || site->saving_ns > best->saving_ns))
			best = site;
	return best;
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)process;
	struct sites *sites = state;
	if (!sites->items)
		return;
	for (size_t i = 0; i < sites->count; i++)
		judge(&sites->items[i]);
	for (struct site *best; (best = site_with_most_to_save(sites));)
		advise_on_line(sites, best, context->list);
	hash_table_free(&sites->by_place, NULL);
	free(sites->items);
	*sites = (struct sites){0};
}

const struct detector matrices_detector = {
	.kinds = {&repeated_factorization, &explicit_inverse, &matrix_vector_loop},
	.state_size = sizeof(struct sites),
	.call_classes = PROGRAMS_CALLS,
	.add_call = add_call,
	.end_process = end_process,
};
