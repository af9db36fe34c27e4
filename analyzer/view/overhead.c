#include "view/overhead.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "common/format/overhead.h"
#include "model/facts.h"

#include <math.h>
#include <stdlib.h>

#define LARGE_PART 0.2	 /* of a row's time, for the overhead to be mentioned */
#define LEAST_SHARE 0.05 /* of the table's time, for a row to matter */
#define MOST_NAMED 3

struct call_cost {
	double whole_ns;  /* what one traced call adds to the time of its callers */
	double inside_ns; /* the part of that which falls within its own time */
};

struct call_counts {
	double all;
	double recorded;
	double patched; /* recorded or only counted */
};

struct search {
	struct call_cost usual;
	struct call_cost patched;
	double least_total_ns;
	struct distorted {
		const struct profile_node *node;
		struct call_counts beneath;
	} rows[MOST_NAMED]; /* the costliest first */
};

/* The lowest overhead that any process measured, so that the estimate errs low; or 0. */
static double least_cost(const struct inputs *inputs, const char *key)
{
	double least = INFINITY;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct fact *fact = fact_of(inputs_process(inputs, i), OVERHEAD_SECTION, key);
		if (fact)
			least = fmin(least, (double)strtoull(fact->value, NULL, 10));
	}
	return isinf(least) ? 0 : least;
}

/* Keeps the costliest rows, with at most one for each function. */
static void consider(struct search *search, struct distorted row)
{
	const char *name = row.node->key.name;
	for (size_t i = 0; i < MOST_NAMED && row.node; i++) {
		struct distorted kept = search->rows[i];
		if (!kept.node || kept.node->total_ns < row.node->total_ns) {
			search->rows[i] = row;
			row = kept;
		}
		if (kept.node && kept.node->key.name == name)
			return;
	}
}

/* A counted call costs little, but it pays as much for a patch as a recorded one does. */
static double ns_for(struct call_counts calls, double usual_ns, double patched_ns)
{
	return calls.recorded * usual_ns + calls.patched * fmax(patched_ns - usual_ns, 0);
}

static struct call_counts sum_of(struct call_counts a, struct call_counts b)
{
	return (struct call_counts){a.all + b.all, a.recorded + b.recorded, a.patched + b.patched};
}

/* Gives the calls at and beneath the node. */
static struct call_counts visit(struct search *search, const struct profile_node *node)
{
	struct call_counts beneath = {0};
	for (size_t i = 0; i < node->child_count; i++)
		beneath = sum_of(beneath, visit(search, node->children[i]));
	if (node->is_group || !node->parent || !node->is_measured)
		return beneath;
	double total_ns = (double)node->total_ns;
	uint64_t calls = node->calls - node->replayed_calls;
	struct call_counts own = {(double)calls, (double)(calls - node->counted_calls),
				  (double)node->patched_calls};
	double overhead_ns = ns_for(own, search->usual.inside_ns, search->patched.inside_ns) +
			     ns_for(beneath, search->usual.whole_ns, search->patched.whole_ns);
	if (total_ns > search->least_total_ns && overhead_ns >= LARGE_PART * total_ns)
		consider(search, (struct distorted){node, beneath});
	return sum_of(beneath, own);
}

static void print_row(FILE *out, const struct distorted *row)
{
	print_plain(out, row->node->key.name);
	double calls_inside = row->beneath.patched > 0 ? row->beneath.all : row->beneath.recorded;
	if (calls_inside > 0)
		fprintf(out, " (%.0f traced calls inside)", calls_inside);
	else
		fprintf(out, " (%s a call)",
			duration_text(row->node->total_ns / row->node->calls).text);
}

/* The message does not say how much of a row is overhead. The overhead was measured on an empty
 * function, and the CPU overlaps a short function's work with the tracer's, so the two do not
 * simply add up. */
void print_overhead(const struct view *view, const struct profile_tree *tree,
		    const struct inputs *inputs)
{
	struct search search = {
		.usual = {least_cost(inputs, OVERHEAD_WHOLE), least_cost(inputs, OVERHEAD_INSIDE)},
		.patched = {least_cost(inputs, OVERHEAD_PATCHED_WHOLE),
			    least_cost(inputs, OVERHEAD_PATCHED_INSIDE)},
		.least_total_ns = LEAST_SHARE * (double)tree->root.total_ns,
	};
	if (search.usual.whole_ns == 0 || inputs->log_count > 0)
		return;
	visit(&search, &tree->root);
	if (!search.rows[0].node)
		return;
	fputs("Tracing itself inflates the time of ", view->out);
	bool has_patched_calls = false;
	for (size_t i = 0; i < MOST_NAMED && search.rows[i].node; i++) {
		fputs(i ? ", " : "", view->out);
		print_row(view->out, &search.rows[i]);
		has_patched_calls |= search.rows[i].node->patched_calls > 0 ||
				     search.rows[i].beneath.patched > 0;
	}
	fprintf(view->out,
		":\na traced call that does nothing reads as %.0fns, and adds %.0fns to its "
		"callers.\n",
		search.usual.inside_ns, search.usual.whole_ns);
	if (has_patched_calls)
		fprintf(view->out,
			"Through a patch, as here, it reads as %.0fns and adds %.0fns.\n",
			search.patched.inside_ns, search.patched.whole_ns);
}
