#include "view/overhead.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "common/format/overhead.h"
#include "model/facts.h"

#include <stdlib.h>

#define LARGE_PART 0.2	 /* of a row's time, for the overhead to be mentioned */
#define LEAST_SHARE 0.05 /* of the table's time, for a row to matter */
#define MOST_NAMED 3

struct search {
	double whole_ns;  /* what one traced call adds to the time of its callers */
	double inside_ns; /* the part of that which falls within its own time */
	double least_total_ns;
	struct distorted {
		const struct profile_node *node;
		double calls_beneath;
	} rows[MOST_NAMED]; /* the costliest first */
};

/* The lowest overhead that any process measured, so that the estimate errs low. It is 0 if some
 * process did not measure it. */
static double least_cost(const struct inputs *inputs, const char *key)
{
	double least = 0;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct fact *fact = fact_of(inputs_process(inputs, i), OVERHEAD_SECTION, key);
		double cost = fact ? (double)strtoull(fact->value, NULL, 10) : 0;
		least = i == 0 || cost < least ? cost : least;
	}
	return least;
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

/* Gives the number of calls at and beneath the node. */
static double visit(struct search *search, const struct profile_node *node)
{
	double beneath = 0;
	for (size_t i = 0; i < node->child_count; i++)
		beneath += visit(search, node->children[i]);
	if (node->is_group || !node->parent || !node->is_measured)
		return beneath;
	double total_ns = (double)node->total_ns;
	double recorded_calls = (double)(node->calls - node->counted_calls - node->replayed_calls);
	double overhead_ns = recorded_calls * search->inside_ns + beneath * search->whole_ns;
	if (total_ns > search->least_total_ns && overhead_ns >= LARGE_PART * total_ns)
		consider(search, (struct distorted){node, beneath});
	return beneath + recorded_calls;
}

static void print_row(FILE *out, const struct distorted *row)
{
	print_plain(out, row->node->key.name);
	if (row->calls_beneath > 0)
		fprintf(out, " (%.0f traced calls inside)", row->calls_beneath);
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
		.whole_ns = least_cost(inputs, OVERHEAD_WHOLE),
		.inside_ns = least_cost(inputs, OVERHEAD_INSIDE),
		.least_total_ns = LEAST_SHARE * (double)tree->root.total_ns,
	};
	if (search.whole_ns == 0 || inputs->log_count > 0)
		return;
	visit(&search, &tree->root);
	if (!search.rows[0].node)
		return;
	fputs("Tracing itself inflates the time of ", view->out);
	for (size_t i = 0; i < MOST_NAMED && search.rows[i].node; i++) {
		fputs(i ? ", " : "", view->out);
		print_row(view->out, &search.rows[i]);
	}
	fprintf(view->out,
		":\na traced call that does nothing reads as %.0fns, and adds %.0fns to its "
		"callers.\n",
		search.inside_ns, search.whole_ns);
}
