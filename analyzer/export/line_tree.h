/* Call paths under the user's lines that made them, for flame graphs. */
#ifndef DIAGTRACE_EXPORT_LINE_TREE_H
#define DIAGTRACE_EXPORT_LINE_TREE_H

#include "input/inputs.h"
#include "model/profile.h"

/* A line is a group node. It goes beneath the program's regions, since one holds many lines. A call
 * whose line is not known is where it would be in a profile. */
struct line_tree {
	struct profile_tree tree;
	struct selection *selection;
	struct hash_table nodes;  /* by a node of the profile, and a line */
	struct hash_table labels; /* for each short label, the first whole label that had it */
	bool has_lines;
	bool has_regions;
};

/* The call must have just been added to a profile that has the same selection and no grouping. */
void line_tree_add(struct line_tree *lines, const struct call *call);

/* Gives each line that samples found a child for its time outside its calls. */
void line_tree_add_samples(struct line_tree *lines, const struct inputs *inputs);

void line_tree_release(struct line_tree *lines);

#endif
