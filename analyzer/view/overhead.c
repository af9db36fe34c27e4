#include "view/overhead.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "common/format/overhead.h"
#include "model/facts.h"

#include <stdlib.h>

#define LARGE_PART 0.2
#define LEAST_SHARE 0.05 /* of the table's time, for a row to matter */
#define MOST_NAMED 3

struct search {
	double whole_ns;
	double inside_ns;
	double least_total_ns;
	struct distorted {
		const struct profile_node *node;
		double calls_beneath;
	} rows[MOST_NAMED]; /* the costliest first */
};

/* Of all the processes, so that the estimate errs low. 0 if one did not measure it. */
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

/* Gives the calls at and beneath the node. */
static double visit(struct search *search, const struct profile_node *node)
{
	double beneath = 0;
	for (size_t i = 0; i < node->child_count; i++)
		beneath += visit(search, node->children[i]);
	if (node->is_group || !node->parent || !node->is_measured)
		return beneath;
	double total_ns = (double)node->total_ns;
	double own_ns = (double)node->calls * search->inside_ns + beneath * search->whole_ns;
	if (total_ns > search->least_total_ns && own_ns >= LARGE_PART * total_ns)
		consider(search, (struct distorted){node, beneath});
	return beneath + (double)node->calls;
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

/* No share of a row is claimed. The processor overlaps a brief function's work with the tracer's,
 * so the costs that were measured on an empty one do not add to its time. */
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
