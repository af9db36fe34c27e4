#include "findings/nan_text.h"

#include "common/base/allocate.h"
#include "source/call_source.h"

#include <fnmatch.h>
#include <inttypes.h>

const char *nan_state_name(const struct nan_report *nan)
{
	static const char *const names[] = {
		[NAN_HANDED] = "handed",
		[NAN_MADE] = "made",
		[NAN_RETURNED] = "returned",
	};
	return names[nan->state];
}

const char *nan_kind_name(const struct nan_report *nan)
{
	return nan->is_infinite ? "Inf" : "NaN";
}

static const char *layout_name(const struct nan_place *place)
{
	return place->layout == PLACE_IN_ROW_MAJOR ? "row-major" : "column-major";
}

static bool counts_from_one(const struct call *call)
{
	const struct source_line *source = call_source(call);
	const struct source_file *file = source ? source->file : NULL;
	if (!file)
		return false;
	if (file->language == SOURCE_NATIVE)
		return file->path && fnmatch("*.f?(or|77|90|95|03|08)", file->path,
					     FNM_EXTMATCH | FNM_CASEFOLD) == 0;
	return file->language != SOURCE_PYTHON;
}

void print_nan_place(FILE *out, const struct call *call)
{
	const struct nan_place *place = &call->nan.place;
	if (place->layout == PLACE_NONE)
		return;
	unsigned first = counts_from_one(call);
	bool is_vector = place->layout == PLACE_IN_VECTOR;
	if (is_vector)
		fprintf(out, " at index %" PRIu64 " of %" PRIu64, place->row + first, place->rows);
	else
		fprintf(out, " at row %" PRIu64 ", column %" PRIu64 " of %" PRIu64 "x%" PRIu64,
			place->row + first, place->column + first, place->rows, place->columns);
	if (place->member)
		fprintf(out, ", in member %" PRIu64 " of the batch", place->member - 1 + first);
	if (is_vector)
		fprintf(out, " (counting from %u)", first);
	else
		fprintf(out, " (%s as passed, counting from %u)", layout_name(place), first);
}

void print_nan(FILE *out, const struct call *call)
{
	fprintf(out, "%s in %s", nan_kind_name(&call->nan),
		call->nan.argument ? call->nan.argument : "an operand");
	print_nan_place(out, call);
}

static void add_place(cJSON *object, const struct nan_place *place)
{
	if (place->layout == PLACE_IN_VECTOR) {
		json_add(object, "index", json_count(place->row));
		json_add(object, "length", json_count(place->rows));
	} else {
		json_add(object, "row", json_count(place->row));
		json_add(object, "column", json_count(place->column));
		json_add(object, "rows", json_count(place->rows));
		json_add(object, "columns", json_count(place->columns));
		json_add(object, "layout", json_text(layout_name(place)));
	}
	json_add(object, "offset", json_count(place->offset));
	if (place->member)
		json_add(object, "member", json_count(place->member - 1));
}

cJSON *nan_json(const struct call *call)
{
	const struct nan_report *nan = &call->nan;
	if (nan->state == NAN_NONE)
		return NULL;
	cJSON *object = checked(cJSON_CreateObject());
	json_add(object, "state", json_text(nan_state_name(nan)));
	json_add(object, "kind", json_text(nan_kind_name(nan)));
	json_add(object, "argument", json_text(nan->argument));
	if (nan->place.layout != PLACE_NONE)
		add_place(object, &nan->place);
	return object;
}
