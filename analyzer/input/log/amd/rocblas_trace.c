#include "input/log/amd/rocblas_trace.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/format/trace_encoding.h"

#include <ctype.h>
#include <string.h>

#define PREFIX "rocblas_"
#define ELLIPSIS "\342\200\246"
#define MOST_FIELDS 40
#define MOST_LAYOUTS 4
#define MOST_SIZE_DIGITS 18 /* so it cannot overflow */
#define WINDOWS_ADDRESS_LENGTH 16

/* A trace line normally has the prototype's arguments, without the handle and the result. These
 * functions may log other fields. A name that a function lacks is skipped, and * is an address or
 * another field of no interest. */
static const struct {
	const char *functions; /* as -f names them */
	const char *fields;
} departures[] = {
	{"her_batched hpr_batched spr_batched her2_batched hpr2_batched spr2_batched syr2_batched",
	 "uplo n alpha * x incx y incy * lda"},
	{"syr_batched", "uplo n alpha x incx a lda"},
	{"syr_strided_batched", "uplo n alpha x incx a lda batch_count"},
	{"hpr_strided_batched hpr2_strided_batched",
	 "uplo n alpha x incx stride_x y incy stride_y ap batch_count"},
	{"tpmv_strided_batched trmv_strided_batched",
	 "uplo transa diag n a lda x incx stride_a incx stride_x batch_count"},
	{"rotm_strided_batched", "n x incx stride_x y incy stride_y param batch_count"},
	{"nrm2_batched_ex nrm2_strided_batched_ex",
	 "n x x_type incx stride_x result_type batch_count execution_type"},
	/* With alpha and beta on the device. */
	{"axpy_ex axpy_batched_ex axpy_strided_batched_ex",
	 "n alpha_type x x_type incx y y_type incy batch_count execution_type"},
	{"scal_ex scal_batched_ex scal_strided_batched_ex",
	 "n alpha_type x x_type incx stride_x batch_count execution_type"},
	{"geam_ex gemm_ex gemm_batched_ex gemm_strided_batched_ex",
	 "transa transb m n k a a_type lda stride_a b b_type ldb stride_b c c_type ldc stride_c "
	 "d d_type ldd stride_d batch_count compute_type geam_ex_op algo solution_index flags"},
	/* With a workspace, before 2.7. */
	{"gemm_ex gemm_strided_batched_ex",
	 "transa transb m n k alpha a a_type lda stride_a b b_type ldb stride_b beta c c_type ldc "
	 "stride_c d d_type ldd stride_d batch_count compute_type algo solution_index flags * *"},
};

struct step {
	const struct field *field; /* NULL for an address */
	/* A cache of the field's last text, packed into a word, and its value. Options, types and
	 * scalars seldom change, and are slow to parse. */
	uint64_t latest_text;
	uint64_t latest_words[3];
};

struct layout {
	struct step steps[MOST_FIELDS];
	unsigned count;
};

/* How one function's trace lines are read: each layout is tried in turn. */
struct line_format {
	struct layout layouts[MOST_LAYOUTS];
	unsigned count;
	const struct field *gemm_flags;
	const struct field *atomics;
	const struct catalog_function *in_place;
	uint64_t always_traced;
};

static const struct catalog_function *find_formatted(const char *before, struct span middle,
						     const char *after, const char *last)
{
	char symbol[96];
	int length = snprintf(symbol, sizeof symbol, "%s%.*s%s%s", before, (int)middle.length,
			      middle.start, after, last);
	return length < (int)sizeof symbol ? catalog_find(symbol, (size_t)length) : NULL;
}

static const struct catalog_function *find_misnamed(struct span name)
{
	static const char *const batchings[] = {"_batched", "_strided_batched"};

	/* Such as nrm2_ex and sscal_batched. */
	if (!has_prefix(name.start, PREFIX))
		return find_formatted(PREFIX, name, "", "");
	/* rocblas_batched_strsm_64 is rocblas_strsm_batched_64. */
	for (size_t i = 0; i < COUNT(batchings); i++) {
		size_t skipped = strlen(PREFIX) + strlen(batchings[i]);
		size_t stem = strlen("strsm");
		if (name.length < skipped + stem || memcmp(name.start + strlen(PREFIX) - 1,
							   batchings[i], strlen(batchings[i])) != 0)
			continue;
		struct span rest = {name.start + skipped + stem, name.length - skipped - stem};
		if (rest.length == 0 || span_is(rest, "_64"))
			return find_formatted(PREFIX, (struct span){name.start + skipped, stem},
					      batchings[i], rest.length ? "_64" : "");
	}
	return NULL;
}

/* Calls come in runs, so the latest function is tried first. */
const struct catalog_function *rocblas_function_logged_as(struct span name)
{
	static const struct catalog_function *latest;
	static struct span latest_name;

	if (latest && name.length == latest_name.length &&
	    memcmp(name.start, latest_name.start, name.length) == 0)
		return latest;
	const struct catalog_function *function = catalog_find(name.start, name.length);
	if (!function)
		return find_misnamed(name);
	if (!has_prefix(name.start, PREFIX))
		return NULL;
	latest = function;
	latest_name = span_of(catalog_text(function->symbol));
	return function;
}

static void add_field(struct layout *layout, const struct field *field)
{
	if (layout->count < MOST_FIELDS)
		layout->steps[layout->count++].field =
			field && field->role == FIELD_INPUT ? field : NULL;
}

static void lay_out_prototype(struct layout *layout, const struct call_draft *draft)
{
	const struct catalog_function *function = draft->function->routine->catalog;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->type != CATALOG_HANDLE && arg->passing != CATALOG_DERIVED &&
		    !list_has("result results", span_of(catalog_text(arg->name))))
			add_field(layout, draft->arg_fields[i]);
	}
}

static void lay_out_list(struct layout *layout, const struct call_draft *draft, const char *names)
{
	while (*names) {
		struct span name = next_word(&names);
		const char *argument = argument_named(draft->function->routine->catalog, name);
		if (argument || span_is(name, "*"))
			add_field(layout, argument ? draft_field(draft, argument) : NULL);
	}
}

static uint64_t words_of(const struct layout *layout)
{
	uint64_t words = 0;
	for (unsigned i = 0; i < layout->count; i++)
		if (layout->steps[i].field)
			words |= (uint64_t)1 << layout->steps[i].field->word;
	return words;
}

static struct line_format *make_line_format(const struct catalog_function *function)
{
	struct line_format *format = allocate(sizeof *format);
	const struct known_form *known = known_form_of(&rocblas_client, function);
	struct call_draft draft;
	draft_start(&draft, function);
	lay_out_prototype(&format->layouts[format->count++], &draft);
	for (size_t i = 0; known && i < COUNT(departures); i++)
		if (format->count < MOST_LAYOUTS &&
		    list_has(departures[i].functions, span_of(known->form.function.text)))
			lay_out_list(&format->layouts[format->count++], &draft,
				     departures[i].fields);

	format->atomics = draft_field(&draft, "atomics_mode");
	format->gemm_flags = draft_field(&draft, "flags");
	format->always_traced =
		format->gemm_flags ? ~((uint64_t)1 << format->gemm_flags->word) : ~0ULL;
	for (unsigned i = 0; i < format->count; i++)
		format->always_traced &= words_of(&format->layouts[i]);

	const char *symbol = catalog_text(function->symbol);
	const char *trmm = strstr(symbol, "trmm");
	if (trmm)
		format->in_place = find_formatted("", (struct span){symbol, trmm - symbol},
						  "trmm_in_place", trmm + strlen("trmm"));
	return format;
}

static struct line_format *line_format_of(const struct catalog_function *function)
{
	static struct line_format **formats;

	if (!formats)
		formats = allocate(catalog_function_count * sizeof(struct line_format *));
	struct line_format **format = &formats[function - catalog_functions];
	if (!*format)
		*format = make_line_format(function);
	return *format;
}

const struct catalog_function *in_place_form_of(const struct catalog_function *function)
{
	return line_format_of(function)->in_place;
}

uint64_t always_traced_words(const struct catalog_function *function)
{
	return line_format_of(function)->always_traced;
}

void set_atomics(struct call_draft *draft, enum atomics atomics)
{
	if (atomics != ATOMICS_UNSTATED)
		draft_set(draft, line_format_of(draft->function->routine->catalog)->atomics,
			  integer_value(atomics));
}

bool read_gemm_flags(struct call_draft *draft, const struct field *field, struct span text)
{
	static const char *const bits[] = {
		"pack_int8x4",		"use_cu_efficiency",   "fp16_alt_impl",
		"check_solution_index", "fp16_alt_impl_round", "stochastic_rounding",
	};

	if (span_is(text, "none"))
		return draft_set(draft, field, integer_value(0));
	for (size_t i = 0; i < COUNT(bits); i++)
		if (span_is(text, bits[i]))
			return draft_set(draft, field, integer_value(1 << i));
	return span_is(text, "invalid") || draft_parse(draft, field, text);
}

/* People shorten addresses, as in 0x7f3... and <ptr>. */
static const char *after_omission(const char *at)
{
	if (*at == '<')
		return at + strcspn(at, ",");
	while (isxdigit((uint8_t)*at) || *at == '.' || *at == 'x' || *at == '*' ||
	       has_prefix(at, ELLIPSIS))
		at += *at == *ELLIPSIS ? strlen(ELLIPSIS) : 1;
	return at;
}

/* Gives the end of an address, or NULL if the field is not one. It may look past the field, as far
 * as the line's zero byte. */
static const char *after_address(const char *start)
{
	if (start[0] == '<' || start[0] == *ELLIPSIS || (start[0] == '.' && start[1] == '.'))
		return after_omission(start);
	if (start[0] != '0')
		return start[0] == '(' && has_prefix(start, "(nil)") ? start + 5 : NULL;
	const char *at = start + (start[1] == 'x' ? 2 : 1);
	while (isxdigit((uint8_t)*at))
		at++;
	if (start[1] == 'x')
		return *at == ',' ? at : after_omission(at);
	return at - start == WINDOWS_ADDRESS_LENGTH ? at : NULL;
}

static const char *read_size(const char *at, uint64_t *word)
{
	bool negative = *at == '-';
	const char *digits = at += negative;
	uint64_t size = 0;
	while (*at >= '0' && *at <= '9')
		size = size * 10 + (uint64_t)(*at++ - '0');
	*word = word_from_signed((int64_t)(negative ? -size : size));
	return at > digits && at - digits <= MOST_SIZE_DIGITS ? at : NULL;
}

/* `unknown` is the draft's mask of unknown inputs. */
static const char *read_other(struct call_draft *draft, const struct line_format *format,
			      struct step *step, uint64_t *unknown, const char *start)
{
	const struct field *field = step->field;
	uint64_t *words = &draft->inputs[field->word];
	unsigned count = field_type_words(field->type);
	uint64_t packed = 0;
	const char *end = *start == '(' ? strchrnul(start, ')') : start;
	while (*end && *end != ',')
		packed = packed << 8 | (uint8_t)*end++;
	struct span text = {start, end - start};
	bool is_short = text.length > 0 && text.length <= sizeof packed && *start != '(';
	if (is_short && packed == step->latest_text) {
		for (unsigned i = 0; i < count; i++)
			words[i] = step->latest_words[i];
		*unknown &= ~(field_word_mask(field->type) << field->word);
		return end;
	}
	if (field == format->gemm_flags ? !read_gemm_flags(draft, field, text)
					: !read_client_value(&rocblas_client, draft, field, text))
		return NULL;
	if (is_short && !(*unknown >> field->word & 1)) {
		step->latest_text = packed;
		memcpy(step->latest_words, words, count * sizeof *words);
	}
	return end;
}

static const char *read_field(struct call_draft *draft, const struct line_format *format,
			      struct step *step, uint64_t *unknown, const char *start)
{
	const struct field *field = step->field;
	if (field && field->type == FIELD_SIGNED && field != format->gemm_flags) {
		*unknown &= ~((uint64_t)1 << field->word);
		return read_size(start, &draft->inputs[field->word]);
	}
	/* A scalar on the device was an address before 3.5, and rot's always are. */
	bool may_be_address = !field || field_type_is_real(field->type);
	const char *end = may_be_address ? after_address(start) : NULL;
	if (end)
		return end;
	return field ? read_other(draft, format, step, unknown, start)
		     : read_size(start, &(uint64_t){0});
}

static bool read_layout(struct call_draft *draft, const struct line_format *format,
			struct layout *layout, struct span fields, bool may_end_early)
{
	const char *at = fields.start;
	const char *end = fields.start + fields.length;
	unsigned words = draft->function->routine->input_words;
	uint64_t *unknown = &draft->inputs[words > 0 ? words - 1 : 0];
	for (unsigned i = 0; i < layout->count; i++) {
		if (at >= end || *at != ',')
			return false;
		at = read_field(draft, format, &layout->steps[i], unknown, at + 1);
		if (!at)
			return false;
		if (may_end_early && at == end)
			return !layout->steps[i].field;
	}
	return at == end;
}

bool read_rocblas_fields(struct call_draft *draft, const struct catalog_function *function,
			 struct span fields)
{
	struct line_format *format = line_format_of(function);
	for (unsigned i = 0; i < format->count; i++)
		if (draft_start(draft, function) &&
		    read_layout(draft, format, &format->layouts[i], fields, false))
			return true;
	return format->in_place && read_rocblas_fields(draft, format->in_place, fields);
}

bool read_first_rocblas_fields(struct call_draft *draft, const struct catalog_function *function,
			       struct span fields)
{
	struct line_format *format = line_format_of(function);
	return draft_start(draft, function) &&
	       read_layout(draft, format, format->layouts, fields, true);
}
