#include "input/log/intel/onednn_primitive.h"

#include "common/base/allocate.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"

static char *next_part(char **rest)
{
	static char none[] = "";
	return *rest ? strsep(rest, ":") : none;
}

/* Before the log had a version, the type followed the name: diff_src_f32, wei_f8_e4m3. */
static const char *cut_type(char *name)
{
	char *mark = strrchr(name, '_');
	if (mark && mark - name >= 3 && mark[-3] == '_' && mark[-2] == 'f' &&
	    isdigit((uint8_t)mark[-1]))
		mark -= 3;
	if (!mark)
		return "";
	*mark = '\0';
	return mark + 1;
}

/* NAME:TYPE:PROPERTIES:KIND:TAG:STRIDES:FLAGS, of which older releases have less. */
static bool read_tensor(struct onednn_tensor *tensor, char *rest)
{
	char *name = next_part(&rest);
	if (!*name || !rest)
		return false;
	*tensor = (struct onednn_tensor){name, "", "", "", "", "", "", false};
	const char *second = next_part(&rest);
	/* MKL-DNN 0.x has only a layout's name, as in fsrc:nChw8c. */
	if (!rest) {
		tensor->name += *name == 'f' && name[1];
		tensor->tag = second;
		return true;
	}
	bool is_versioned = second[strspn(second, "apo0")];
	tensor->type = is_versioned ? second : cut_type(name);
	tensor->properties = is_versioned ? next_part(&rest) : second;
	tensor->kind = next_part(&rest);
	tensor->tag = next_part(&rest);
	if (rest && *rest != 'f')
		tensor->strides = next_part(&rest);
	const char *flags = rest ? rest : "";
	tensor->is_compensated = *flags == 'f' && flags[1] != '0';
	const char *mask = strstr(flags, "_mask");
	tensor->mask = mask ? mask + strlen("_mask") : "";
	return true;
}

bool onednn_read_tensors(struct onednn_primitive *primitive, char *text)
{
	while (text) {
		char *word = strsep(&text, " ");
		if (!*word)
			continue;
		if (primitive->tensor_count == ONEDNN_MOST_TENSORS)
			primitive->has_more = true;
		else if (!read_tensor(&primitive->tensors[primitive->tensor_count++], word))
			return false;
	}
	return primitive->tensor_count > 0;
}

void onednn_add_setting(struct onednn_primitive *primitive, const char *name, const char *value)
{
	if (primitive->setting_count == ONEDNN_MOST_SETTINGS)
		primitive->has_more = true;
	else
		primitive->settings[primitive->setting_count++] =
			(struct onednn_setting){name, value};
}

/* Before 2.3 settings end in a semicolon, and a list is in quotes: post_ops:'sum;eltwise_relu;'; */
static char *cut_quoted_list(char *list)
{
	char *end = strchrnul(list, '\'');
	char *rest = *end ? end + 1 : NULL;
	end -= end > list && end[-1] == ';';
	*end = '\0';
	for (char *mark = list; (mark = strchr(mark, ';'));)
		*mark = '+';
	return rest;
}

static const char *current_name(char *name)
{
	name += has_prefix(name, "attr-") ? strlen("attr-") : 0;
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	if (strcmp(name, "scratchpad_mode") == 0)
		return "scratchpad";
	return strcmp(name, "acc") == 0 ? "acc_mode" : name;
}

void onednn_read_settings(struct onednn_primitive *primitive, char *text)
{
	while (text && *(text += strspn(text, " ;"))) {
		char *name = text;
		char *value = name + strcspn(name, ": ;");
		if (has_prefix(value, ":'")) {
			*value = '\0';
			value += 2;
			text = cut_quoted_list(value);
		} else {
			strsep(&text, " ;");
			if (*value)
				*value++ = '\0';
		}
		onednn_add_setting(primitive, current_name(name), value);
	}
}

static bool has_data(const struct onednn_tensor *tensor)
{
	return strcmp(*tensor->type ? tensor->type : tensor->tag, "undef") != 0;
}

const struct onednn_tensor *onednn_tensor(const struct onednn_primitive *primitive,
					  const char *name)
{
	for (unsigned i = 0; i < primitive->tensor_count; i++) {
		const char *own = primitive->tensors[i].name;
		skip_prefix(&own, "diff_");
		if (strcmp(own, name) == 0 && has_data(&primitive->tensors[i]))
			return &primitive->tensors[i];
	}
	return NULL;
}

const char *onednn_setting(const struct onednn_primitive *primitive, const char *name)
{
	for (unsigned i = 0; i < primitive->setting_count; i++)
		if (strcmp(primitive->settings[i].name, name) == 0)
			return primitive->settings[i].value;
	return NULL;
}

/* The number that follows those letters in a problem such as mb2_ic8oc16, or else `absent`. */
static int64_t size_named(const char *problem, const char *name, int64_t absent)
{
	while (*(problem += strspn(problem, "_"))) {
		struct span letters = {problem, strcspn(problem, "-" DIGITS)};
		struct span digits = {problem + letters.length,
				      strspn(problem + letters.length, "-" DIGITS)};
		int64_t size;
		if (span_is(letters, name) && span_to_integer(digits, &size))
			return size;
		problem = digits.start + digits.length;
	}
	return absent;
}

/* Gives their count, or 0. */
static unsigned read_dimensions(const char **text, int64_t *dimensions)
{
	unsigned rank = 0;
	do {
		struct span digits = {*text, strspn(*text, DIGITS)};
		if (rank == ONEDNN_MOST_DIMENSIONS || !span_to_integer(digits, &dimensions[rank++]))
			return 0;
		*text += digits.length;
	} while (skip_prefix(text, "x"));
	return rank;
}

/* Before 1.7 a product is given as b2m3n4k5. */
static bool read_lettered_product(const char *problem, struct onednn_product *product)
{
	int64_t batch = size_named(problem, "b", -1);
	int64_t m = size_named(problem, "m", -1);
	int64_t n = size_named(problem, "n", -1);
	int64_t k = size_named(problem, "k", -1);
	*product = batch < 0 ? (struct onednn_product){{m, k}, {k, n}, 2}
			     : (struct onednn_product){{batch, m, k}, {batch, k, n}, 3};
	return m >= 0 && n >= 0 && k >= 0;
}

bool onednn_read_product(const char *problem, struct onednn_product *product)
{
	if (*problem == 'b' || *problem == 'm')
		return read_lettered_product(problem, product);
	unsigned rank = product->rank = read_dimensions(&problem, product->source);
	return rank >= 2 && skip_prefix(&problem, ":") &&
	       read_dimensions(&problem, product->weights) == rank &&
	       (!*problem || *problem == ':') &&
	       product->source[rank - 1] == product->weights[rank - 2];
}

static bool is_kind(const struct onednn_primitive *primitive, const char *kind)
{
	return strcmp(primitive->kind, kind) == 0;
}

static double product_of(const char *problem, const char *depth, const char *height,
			 const char *width)
{
	return (double)size_named(problem, depth, 1) * (double)size_named(problem, height, 1) *
	       (double)size_named(problem, width, 1);
}

/* Padding is counted as if it were multiplied, as is the custom. */
double onednn_layer_flops(const struct onednn_primitive *primitive)
{
	const char *problem = primitive->problem;
	bool is_convolution = is_kind(primitive, "convolution");
	bool has_kernel = is_convolution || is_kind(primitive, "deconvolution");
	if (!has_kernel && !is_kind(primitive, "inner_product"))
		return NAN;
	int64_t groups = size_named(problem, "g", 1);
	if (groups < 1 || size_named(problem, "mb", -1) < 0 || size_named(problem, "ic", -1) < 0 ||
	    size_named(problem, "oc", -1) < 0 ||
	    (has_kernel && size_named(problem, "pw", INT64_MIN) == INT64_MIN))
		return NAN;
	double places = is_convolution ? product_of(problem, "od", "oh", "ow")
				       : product_of(problem, "id", "ih", "iw");
	return 2 * product_of(problem, "mb", "ic", "oc") / (double)groups * places *
	       product_of(problem, "kd", "kh", "kw");
}

static bool is_dense(const struct onednn_primitive *primitive)
{
	for (unsigned i = 0; i < primitive->tensor_count; i++)
		if (strcmp(primitive->tensors[i].kind, "sparse") == 0)
			return false;
	return true;
}

bool onednn_start_call(struct named_call *call, struct log *log, const char *kind)
{
	if (!isalpha((uint8_t)*kind) || kind[strspn(kind, "abcdefghijklmnopqrstuvwxyz_" DIGITS)])
		return false;
	char *name = format_text("dnnl_%s", kind);
	bool started = named_call_start(call, log, span_of(name), ONEDNN_FAMILY);
	free(name);
	return started;
}

static void describe_product(const struct onednn_primitive *primitive, struct named_call *call)
{
	struct onednn_product product;
	if (!onednn_read_product(primitive->problem, &product))
		return;
	int64_t m = product.source[product.rank - 2];
	int64_t n = product.weights[product.rank - 1];
	int64_t k = product.source[product.rank - 1];
	named_call_add(call, span_of("m"), integer_value(m));
	named_call_add(call, span_of("n"), integer_value(n));
	named_call_add(call, span_of("k"), integer_value(k));
	const char *summed = onednn_setting(primitive, "bs");
	double batch = summed ? strtod(summed, NULL) : 1;
	for (unsigned i = 0; i + 2 < product.rank; i++)
		batch *= (double)(product.source[i] == 1 ? product.weights[i] : product.source[i]);
	if (is_dense(primitive))
		call->flops = 2 * batch * (double)m * (double)n * (double)k;
}

static void add_text(struct named_call *call, const char *name, const char *text)
{
	if (*text && strcmp(text, "undef") != 0)
		named_call_add(call, span_of(name), text_value(text));
}

/* A sum has several tensors of one name. The later ones get their positions. */
static void describe_tensor(const struct onednn_primitive *primitive, unsigned index,
			    struct named_call *call)
{
	const struct onednn_tensor *tensor = &primitive->tensors[index];
	unsigned earlier_count = 0;
	for (unsigned i = 0; i < index; i++)
		earlier_count += strcmp(primitive->tensors[i].name, tensor->name) == 0;
	char *name = format_text("%s%.0u", tensor->name, earlier_count);
	char *text =
		format_text("%s%s%s%s%s%s%s", tensor->type, *tensor->type ? ":" : "",
			    *tensor->tag ? tensor->tag : tensor->kind, *tensor->strides ? ":" : "",
			    tensor->strides, *tensor->mask ? ":mask" : "", tensor->mask);
	add_text(call, name, text);
	free(name);
	free(text);
}

/* Attention has both a tensor and a setting named msk. */
static void describe_setting(const struct onednn_primitive *primitive,
			     const struct onednn_setting *setting, struct named_call *call)
{
	if (!*setting->value || strcmp(setting->value, "undef") == 0)
		return;
	char *name = format_text("%s%s", setting->name,
				 onednn_tensor(primitive, setting->name) ? "_kind" : "");
	named_call_add_text(call, span_of(name), span_of(setting->value));
	free(name);
}

void onednn_describe(const struct onednn_primitive *primitive, struct named_call *call)
{
	add_text(call, "problem", primitive->problem);
	if (is_kind(primitive, "matmul") || is_kind(primitive, "gemm_api") ||
	    is_kind(primitive, "brgemm"))
		describe_product(primitive, call);
	else if (!onednn_tensor(primitive, "src_fused"))
		call->flops = onednn_layer_flops(primitive);
	add_text(call, "prop_kind", primitive->propagation);
	for (unsigned i = 0; i < primitive->tensor_count; i++)
		if (has_data(&primitive->tensors[i]))
			describe_tensor(primitive, i, call);
	for (unsigned i = 0; i < primitive->setting_count; i++)
		describe_setting(primitive, &primitive->settings[i], call);
	if (strcmp(primitive->engine, "cpu") != 0)
		add_text(call, "engine", primitive->engine);
	add_text(call, "impl", primitive->implementation);
}
