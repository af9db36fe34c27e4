#include "input/log/intel/benchdnn.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define MOST_PARTS 8
#define LONGEST_WORD 256

struct writer {
	const struct onednn_primitive *primitive;
	FILE *out;
	char *left_out;	  /* with a comma before and after each name */
	int channel_mask; /* the mask of the weights' output channels */
};

/* Says whether the text has only letters, digits and `marks`. Only such words reach the command, so
 * none needs quotes. Commas are never allowed, since benchdnn reads them as lists. */
static bool is_word(const char *text, const char *marks)
{
	size_t length = 0;
	while (text[length] && (isalnum((uint8_t)text[length]) || strchr(marks, text[length])))
		length++;
	return length > 0 && length <= LONGEST_WORD && !text[length];
}

static bool is_made_of(const char *text, const char *characters)
{
	return is_word(text, characters) && !text[strspn(text, characters)];
}

static bool is_one_of(const char *text, const char *const *words)
{
	while (*words && strcmp(text, *words) != 0)
		words++;
	return *words != NULL;
}

#define IS_ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

static void leave_out(struct writer *writer, const char *name)
{
	char *item = format_text(",%s,", is_word(name, "_") ? name : "attributes");
	if (!strstr(writer->left_out, item)) {
		char *longer = format_text("%s%s", writer->left_out, item + 1);
		free(writer->left_out);
		writer->left_out = longer;
	}
	free(item);
}

/* One member of a list such as src0:0:f32+wei:2:f32. Parts past its count are empty. */
struct member {
	const char *parts[MOST_PARTS];
	size_t count;
};

static void print_parts(FILE *out, const struct member *member, size_t count, char separator)
{
	fputs(member->parts[0], out);
	for (size_t i = 1; i < count && i < member->count; i++)
		fprintf(out, "%c%s", separator, member->parts[i]);
}

/* Prints a member as benchdnn spells it. Whatever it cannot express goes to leave_out. */
typedef void member_printer(struct writer *writer, FILE *out, const char *list,
			    const struct member *member);

static void print_post_op(struct writer *writer, FILE *out, const char *list,
			  const struct member *member)
{
	const char *name = member->parts[0];
	bool is_dropped =
		IS_ONE_OF(name, "eltwise_bounded_relu", "eltwise_logsigmoid", "eltwise_gelu");
	if (strcmp(name, "binary_select") == 0) {
		/* The log's list ends with the tag, and benchdnn's goes on to the condition. */
		fprintf(out, "%s:%s.%s", name, member->parts[1], member->parts[2]);
		if (isalpha((uint8_t)*member->parts[3]))
			fprintf(out, ".%s", member->parts[3]);
		leave_out(writer, "select_condition");
	} else if (has_prefix(name, "binary_") || IS_ONE_OF(name, "sum", "prelu")) {
		print_parts(out, member, MOST_PARTS, ':');
	} else if ((has_prefix(name, "eltwise_") && !is_dropped) || strcmp(name, "dw") == 0) {
		/* A scale followed these until oneDNN 3. */
		print_parts(out, member, 3, ':');
		if (member->count > 3)
			leave_out(writer, "post_op_scale");
	} else {
		leave_out(writer, is_dropped ? name : list);
	}
}

static const char *quantization_policy(const struct writer *writer, const struct member *member)
{
	for (size_t i = 2; i < member->count; i++) {
		if (IS_ONE_OF(member->parts[i], "host_scalar", "dynamic_fp"))
			return member->parts[i];
		if (strcmp(member->parts[i], "dynamic_mx") == 0)
			return "mx";
	}
	/* Older releases of benchdnn take these names and no masks. */
	int64_t mask;
	if (!span_to_integer(span_of(member->parts[1]), &mask))
		return NULL;
	if (mask == 0)
		return "common";
	bool is_by_channel = mask == writer->channel_mask && strcmp(member->parts[0], "wei") == 0;
	return is_by_channel ? "per_oc" : member->parts[1];
}

/* ARGUMENT:MASK, then a value until oneDNN 3, and since then a type, groups and modes. */
static void print_quantization(struct writer *writer, FILE *out, const char *list,
			       const struct member *member)
{
	const char *policy = quantization_policy(writer, member);
	if (!policy || !IS_ONE_OF(member->parts[0], "src", "src0", "wei", "dst",
				  "attr_post_op_dw_wei", "attr_post_op_dw_dst")) {
		leave_out(writer, list);
		return;
	}
	bool is_scale = strcmp(list, "scales") == 0;
	bool has_value = is_made_of(member->parts[2], DIGITS ".-");
	fprintf(out, "%s:%s", member->parts[0], policy);
	if (IS_ONE_OF(policy, "common", "host_scalar")) {
		/* benchdnn needs a value, and the library does the same work for any. */
		fprintf(out, ":%s", has_value ? member->parts[2] : is_scale ? "0.5" : "1");
		if (!has_value)
			leave_out(writer, is_scale ? "scale_values" : "zero_point_values");
	}
	for (size_t i = 2; i < member->count; i++) {
		const char *part = member->parts[i];
		bool is_type = i == 2 && isalpha((uint8_t)*part);
		if (is_type || (i == 3 && isdigit((uint8_t)*part)))
			fprintf(out, ":%s", part);
		else if (i > 2 && !IS_ONE_OF(part, "host_scalar", "dynamic_fp", "dynamic_mx"))
			leave_out(writer, list);
	}
}

/* [TAG:]SEED_TYPE:HAS_OFFSET:HOST_SCALARS, or only the tag. The probability is given at run time.
 */
static void print_dropout(struct writer *writer, FILE *out, const char *list,
			  const struct member *member)
{
	(void)list;
	size_t tags = member->count != 3;
	fprintf(out, "0.5:1:%s", tags ? member->parts[0] : "abx");
	if (member->count >= 3)
		fprintf(out, ":%s:%s", member->parts[tags + 1], member->parts[tags + 2]);
	leave_out(writer, "dropout_probability");
}

static void print_as_logged(struct writer *writer, FILE *out, const char *list,
			    const struct member *member)
{
	(void)writer;
	(void)list;
	print_parts(out, member, MOST_PARTS, ':');
}

/* Copies the list without two things that benchdnn cannot read. One is the sign in 1e+06, which it
 * takes for a separator. The other is a star, which marks a value that is given at run time. */
static char *copy_list(const char *list)
{
	char *copy = allocate(strlen(list) + 1);
	char *end = copy;
	for (const char *at = list; *at; at++) {
		bool is_sign = *at == '+' && at - list >= 2 && at[-1] == 'e' &&
			       isdigit((uint8_t)at[-2]) && isdigit((uint8_t)at[1]);
		if (!is_sign && *at != '*')
			*end++ = *at;
	}
	return copy;
}

static bool split_member(char *text, struct member *member)
{
	member->count = 0;
	bool is_plain = is_word(text, "_:.-");
	for (size_t i = 0; i < MOST_PARTS; i++) {
		member->count += text != NULL;
		member->parts[i] = text ? strsep(&text, ":") : "";
	}
	return is_plain && !text;
}

static void print_list(struct writer *writer, const char *option,
		       const struct onednn_setting *setting, member_printer *print)
{
	char *copy = copy_list(setting->value);
	bool is_first = true;
	for (char *rest = copy; rest;) {
		struct member member;
		struct memstream printed;
		FILE *out = memstream_open(&printed);
		if (split_member(strsep(&rest, "+"), &member))
			print(writer, out, setting->name, &member);
		else
			leave_out(writer, setting->name);
		char *text = memstream_close(&printed);
		if (*text && is_first)
			fprintf(writer->out, " %s=%s", option, text);
		else if (*text)
			fprintf(writer->out, "+%s", text);
		is_first &= !*text;
		free(text);
	}
	free(copy);
}

static const struct option {
	const char *setting;
	const char *name;
	member_printer *print;
} options[] = {
	{"post_ops", "--attr-post-ops", print_post_op},
	{"scales", "--attr-scales", print_quantization},
	{"zero_points", "--attr-zero-points", print_quantization},
	{"precomputed_reductions", "--attr-precomputed-reductions", print_quantization},
	{"dropout", "--attr-dropout", print_dropout},
	{"scratchpad", "--attr-scratchpad", print_as_logged},
	{"fpmath", "--attr-fpmath", print_as_logged},
	{"acc_mode", "--attr-acc-mode", print_as_logged},
	{"rounding_mode", "--attr-rounding-mode", print_as_logged},
	{"deterministic", "--attr-deterministic", print_as_logged},
	{"runtime_dims_masks", "--runtime_dims_masks", print_as_logged},
};

static void print_settings(struct writer *writer, bool is_convolution)
{
	for (unsigned i = 0; i < writer->primitive->setting_count; i++) {
		const struct onednn_setting *setting = &writer->primitive->settings[i];
		const struct option *option = options;
		while (option < options + COUNT(options) &&
		       strcmp(option->setting, setting->name) != 0)
			option++;
		if (option < options + COUNT(options) &&
		    strlen(setting->value) <= LOG_LONGEST_VALUE)
			print_list(writer, option->name, setting, option->print);
		else if (!is_convolution || strcmp(setting->name, "alg") != 0)
			leave_out(writer, setting->name);
	}
	if (writer->primitive->has_more)
		leave_out(writer, "attributes");
}

/* Prints the tensor's layout as a tag, and gives "". If only strides can express the layout, gives
 * those instead. */
static const char *print_tag(struct writer *writer, const char *option,
			     const struct onednn_tensor *tensor, bool *has_rare_tag)
{
	/* Given `any`, the library chooses the same layout as it did for the program. */
	if (strchr(tensor->properties, 'a') || tensor->is_compensated ||
	    strcmp(tensor->kind, "wino") == 0) {
		fprintf(writer->out, " --%s=any", option);
		return "";
	}
	if (strpbrk(tensor->properties, "o0"))
		leave_out(writer, "offsets");
	if (strcmp(tensor->kind, "blocked") != 0 || !is_word(tensor->tag, "")) {
		leave_out(writer, strcmp(tensor->kind, "sparse") == 0 ? "encoding" : option);
		return "";
	}
	if (is_made_of(tensor->strides, DIGITS "x") && !strpbrk(tensor->tag, DIGITS))
		return tensor->strides;
	if (*tensor->strides)
		leave_out(writer, "strides");
	fprintf(writer->out, " --%s=%s", option, tensor->tag);
	*has_rare_tag |= !IS_ONE_OF(tensor->tag, "ab", "ba", "abc", "acb", "abcd", "abdc", "acdb",
				    "abcde", "acdeb");
	return "";
}

static void print_tensors(struct writer *writer, const struct onednn_tensor *const tensors[3])
{
	static const char *const tag_options[] = {"stag", "wtag", "dtag"};

	if (is_word(tensors[0]->type, "_") && is_word(tensors[1]->type, "_") &&
	    is_word(tensors[2]->type, "_"))
		fprintf(writer->out, " --dt=%s:%s:%s", tensors[0]->type, tensors[1]->type,
			tensors[2]->type);
	else
		leave_out(writer, "dt");
	const char *strides[3];
	bool has_rare_tag = false;
	for (int i = 0; i < 3; i++)
		strides[i] = print_tag(writer, tag_options[i], tensors[i], &has_rare_tag);
	if (*strides[0] || *strides[1] || *strides[2])
		fprintf(writer->out, " --strides=%s:%s:%s", strides[0], strides[1], strides[2]);
	if (has_rare_tag)
		fputs(" --allow-enum-tags-only=false", writer->out);
}

static void print_bias(struct writer *writer, const struct onednn_tensor *bias,
		       const struct onednn_product *product)
{
	bool has_type = is_word(bias->type, "_");
	fprintf(writer->out, " --bia-dt=%s", has_type ? bias->type : "f32");
	if (!has_type)
		leave_out(writer, "dt");
	if (!product)
		return;
	bool has_mask = is_made_of(bias->mask, DIGITS);
	if (has_mask)
		fprintf(writer->out, " --bia_mask=%s", bias->mask);
	/* A dimension that is 1 only at run time is logged as if it were broadcast. */
	bool has_unit =
		product->source[product->rank - 2] == 1 || product->weights[product->rank - 1] == 1;
	if (!has_mask || (has_unit && onednn_setting(writer->primitive, "runtime_dims_masks")))
		leave_out(writer, "bia_mask");
}

static const char *direction_of(const char *propagation)
{
	if (strcmp(propagation, "forward_training") == 0)
		return "FWD_D";
	if (strcmp(propagation, "backward_weights") == 0)
		return "BWD_W";
	if (strcmp(propagation, "forward_inference") == 0)
		return "FWD_I";
	return strcmp(propagation, "backward_data") == 0 ? "BWD_D" : NULL;
}

static void print_algorithm(struct writer *writer)
{
	const char *algorithm = onednn_setting(writer->primitive, "alg");
	if (algorithm && strcmp(algorithm, "convolution_winograd") == 0)
		fputs(" --alg=wino", writer->out);
	else if (algorithm && IS_ONE_OF(algorithm, "convolution_direct", "convolution_auto"))
		fprintf(writer->out, " --alg=%s", algorithm + strlen("convolution_"));
	else
		leave_out(writer, "alg");
}

static void print_dimensions(FILE *out, char before, const int64_t *dimensions, unsigned rank)
{
	for (unsigned i = 0; i < rank; i++)
		fprintf(out, "%c%" PRId64, i ? 'x' : before, dimensions[i]);
}

struct benchdnn_line benchdnn_line_for(const struct onednn_primitive *primitive)
{
	/* With a fused depthwise convolution, the options describe the first of the two. */
	const struct onednn_tensor *fused = onednn_tensor(primitive, "src_fused");
	const struct onednn_tensor *tensors[] = {onednn_tensor(primitive, "src"),
						 onednn_tensor(primitive, "wei"),
						 fused ? fused : onednn_tensor(primitive, "dst")};
	const struct onednn_tensor *bias = onednn_tensor(primitive, "bia");
	const char *direction = direction_of(primitive->propagation);
	struct onednn_product product = {0};
	bool is_convolution = strcmp(primitive->kind, "convolution") == 0 && direction &&
			      isalpha((uint8_t)*primitive->problem) &&
			      is_word(primitive->problem, "_-") &&
			      !isnan(onednn_layer_flops(primitive));
	bool is_product = strcmp(primitive->kind, "matmul") == 0 &&
			  onednn_read_product(primitive->problem, &product);
	if (!(is_convolution || is_product) || !tensors[0] || !tensors[1] || !tensors[2])
		return (struct benchdnn_line){0};

	struct memstream command;
	struct writer writer = {primitive, memstream_open(&command), checked(strdup(",")),
				is_product			  ? 1 << (product.rank - 1)
				: strchr(primitive->problem, 'g') ? 3
								  : 1};
	fprintf(writer.out, "benchdnn --%s --mode=P", is_product ? "matmul" : "conv");
	if (has_prefix(primitive->engine, "gpu") && is_word(primitive->engine, ":"))
		fprintf(writer.out, " --engine=%s", primitive->engine);
	else if (!has_prefix(primitive->engine, "cpu"))
		leave_out(&writer, "engine");
	if (is_convolution) {
		fprintf(writer.out, " --dir=%s", direction);
		print_algorithm(&writer);
	}
	print_tensors(&writer, tensors);
	if (bias)
		print_bias(&writer, bias, is_product ? &product : NULL);
	print_settings(&writer, is_convolution);
	if (is_convolution)
		fprintf(writer.out, " %s", primitive->problem);
	print_dimensions(writer.out, ' ', product.source, product.rank);
	print_dimensions(writer.out, ':', product.weights, product.rank);

	char *text = memstream_close(&command);
	size_t length = strlen(writer.left_out);
	struct benchdnn_line line = {intern_text(text),
				     length > 1 ? intern(writer.left_out + 1, length - 2) : NULL};
	free(text);
	free(writer.left_out);
	return line;
}
