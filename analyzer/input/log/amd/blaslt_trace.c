/* A matmul is logged as an Api line and a Trace line. Only the Trace line has the shape, so the
 * other is ignored. */
#include "input/log/amd/blaslt_trace.h"

#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "input/log/amd/hipblaslt_options.h"

#include <ctype.h>
#include <string.h>

#define CUBLASLT "[cublasLt]["
#define MOST_PAIRS 128
#define LONGEST_LEFT_OUT 256

/* The keys of a descriptor that are read here, or that do not change the work. */
#define KNOWN_KEYS \
	"type rows cols ld order batchCount stridedBatchOffset batch_count batch_stride " \
	"batchMode " \
	"computeType scaleType transa transb transA transB epilogue pointerMode biasPointer " \
	"biasType epilogueAuxPointer epilogueAuxLd epilogueAuxBatchStride smCountTarget " \
	"epilogueAuxDataType"
#define CUBLASLT_KEYS \
	"aScalePointer bScalePointer cScalePointer dScalePointer aScaleMode bScaleMode " \
	"cScaleMode dScaleMode dOutScalePointer dOutScaleMode epilogueAuxScalePointer " \
	"epilogueAuxScaleMode amaxDPointer fastAccumulationFlag biasDataType"

/* A pair inside Adesc=[...] has that key as its group. */
struct pair {
	struct span group;
	struct span key;
	struct span value;
};

struct product {
	struct pair pairs[MOST_PAIRS];
	size_t count;
	struct call_draft *draft;
	bool is_sound;
};

static bool split_pairs(const char *at, struct product *product)
{
	struct span group = {"", 0};
	for (at += strspn(at, " "); *at; at += strspn(at, " ")) {
		struct span key = {at, strcspn(at, "=[] ")};
		at += key.length;
		if (*at++ != '=' || product->count == MOST_PAIRS)
			return false;
		if (*at == '[' && group.length == 0) {
			group = key;
			at++;
		} else {
			struct span value = {at, strcspn(at, "=[] ")};
			product->pairs[product->count++] = (struct pair){group, key, value};
			at += value.length;
		}
		if (*at == ']' && group.length > 0) {
			group.length = 0;
			at++;
		}
	}
	return group.length == 0;
}

/* The result's start is NULL if the key is absent. */
static struct span value_of(const struct product *product, const char *group, const char *key)
{
	struct span wanted = span_of(key);
	for (const struct pair *pair = product->pairs; pair < product->pairs + product->count;
	     pair++)
		if (span_is(pair->group, group) && names_agree(pair->key, wanted))
			return pair->value;
	return (struct span){0};
}

/* The log leaves out the library's prefix, and hipBLASLt has some names of its own. */
static const char *enumerator_named(const struct field *field, struct span word)
{
	static const char *const own_names[][2] = {
		{"OP_N", "N"},
		{"OP_T", "T"},
		{"OP_C", "C"},
		{"COMPUTE_32XF", "COMPUTE_32F_FAST_TF32"},
		{"COMPUTE_32F_16F", "COMPUTE_32F_FAST_16F"},
		{"COMPUTE_32F_16BF", "COMPUTE_32F_FAST_16BF"},
		{"POINTER_ARRAY", "BATCH_MODE_POINTER_ARRAY"},
		{"STRIDED", "BATCH_MODE_STRIDED"},
		{"EPILOGUE_DGELU_BGRADA", "EPILOGUE_BGRADA"},
		{"EPILOGUE_DGELU_BGRADB", "EPILOGUE_BGRADB"},
	};

	for (size_t i = 0; i < COUNT(own_names); i++)
		if (span_is(word, own_names[i][0]))
			word = span_of(own_names[i][1]);
	for (size_t i = 0; i < field->enumeration->count; i++) {
		const char *name = field->enumeration->members[i].name;
		const char *prefix_end = strchr(name, '_');
		if (span_is(word, prefix_end ? prefix_end + 1 : name))
			return name;
	}
	return NULL;
}

/* Sets an input from its text. `absent` is the value that the library means by leaving the key out,
 * or NULL if the key is required. An enumerator that the catalog does not know leaves the input
 * unknown. */
static void take(struct product *product, const char *name, struct span text, const char *absent)
{
	const struct field *field = draft_field(product->draft, name);
	if (!text.start && absent)
		text = span_of(absent);
	if (!text.start)
		product->is_sound = false;
	else if (field->type != FIELD_ENUM)
		product->is_sound &= draft_parse(product->draft, field, text);
	else if (enumerator_named(field, text))
		draft_set(product->draft, field, text_value(enumerator_named(field, text)));
}

static void take_operand(struct product *product, char letter, bool is_hip)
{
	const char group[] = {(char)toupper(letter), 'd', 'e', 's', 'c', '\0'};
	struct span stride = value_of(product, group, "stridedBatchOffset");
	char name[sizeof "stridea"];
	snprintf(name, sizeof name, "%ctype", letter);
	take(product, name, value_of(product, group, "type"), NULL);
	snprintf(name, sizeof name, "ld%c", letter);
	take(product, name, value_of(product, group, "ld"), NULL);
	snprintf(name, sizeof name, "order%c", letter);
	/* hipBLASLt logs no order. C and D are always column-major, but A and B may be swizzled, so
	 * theirs stays unknown. */
	take(product, name, value_of(product, group, "order"),
	     is_hip && letter <= 'b' ? "" : "ORDER_COL");
	snprintf(name, sizeof name, "stride%c", letter);
	take(product, name, stride.start ? stride : value_of(product, group, "batch_stride"), "0");
}

static void take_shape(struct product *product, bool is_hip)
{
	struct span transa = value_of(product, "computeDesc", "transa");
	bool is_transposed = transa.start && !span_is(transa, "OP_N");
	take(product, "transa", transa, "OP_N");
	take(product, "transb", value_of(product, "computeDesc", "transb"), "OP_N");
	take(product, "m", value_of(product, "Ddesc", "rows"), NULL);
	take(product, "n", value_of(product, "Ddesc", "cols"), NULL);
	take(product, "k", value_of(product, "Adesc", is_transposed ? "rows" : "cols"), NULL);
	take(product, "batchcount", value_of(product, "Ddesc", "batchCount"), "1");
	for (const char *letter = "abcd"; *letter; letter++)
		take_operand(product, *letter, is_hip);
	take(product, "computetype", value_of(product, "computeDesc", "computeType"), NULL);
	take(product, "scaletype", value_of(product, "computeDesc", "scaleType"), NULL);
	take(product, "epilogue", value_of(product, "computeDesc", "epilogue"), "EPILOGUE_DEFAULT");
	take(product, "workspacesizeinbytes", value_of(product, "", "workSpaceSizeInBytes"), NULL);
}

/* hipBLASLt's logger prints alpha and beta as floats whatever their type, so they are right only
 * for R_32F. */
static void take_scalar(struct product *product, const char *name, bool is_hip)
{
	struct span type = value_of(product, "computeDesc", "scaleType");
	struct value value = {VALUE_REAL, .single_precision = !span_is(type, "R_64F")};
	struct span text = value_of(product, "", name);
	if (text.start && *type.start == 'R' && (!is_hip || span_is(type, "R_32F")) &&
	    span_to_real(text, &value.real))
		draft_set(product->draft, draft_field(product->draft, name), value);
}

static void set(struct product *product, const char *name, struct value value)
{
	draft_set(product->draft, draft_field(product->draft, name), value);
}

static void take_hipblaslt_options(struct product *product)
{
	struct span bias_type = value_of(product, "computeDesc", "biasType");
	struct span auxiliary = value_of(product, "computeDesc", "epilogueAuxDataType");
	if (bias_type.start)
		take(product, "biastype", bias_type, NULL);
	else
		set_default_bias_type(product->draft);
	take(product, "auxtype", auxiliary.start ? auxiliary : value_of(product, "Ddesc", "type"),
	     NULL);
	take(product, "lde", value_of(product, "computeDesc", "epilogueAuxLd"), "0");
	take(product, "batchmode", value_of(product, "Adesc", "batchMode"), "");
	if (value_of(product, "", "alphaVector").start)
		set(product, "pointer_mode",
		    text_value("HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"));
	else if (value_of(product, "", "alpha").start)
		set(product, "pointer_mode", text_value("HIPBLASLT_POINTER_MODE_HOST"));
	set(product, "otherattribute", integer_value(0));
}

/* cuBLASLt leaves out a null pointer. */
static void take_scale(struct product *product, const char *name, const char *key_prefix)
{
	char key[sizeof "epilogueAuxScalePointer"];
	snprintf(key, sizeof key, "%sScalePointer", key_prefix);
	bool is_scaled = value_of(product, "computeDesc", key).start;
	snprintf(key, sizeof key, "%sScaleMode", key_prefix);
	take(product, name, is_scaled ? value_of(product, "computeDesc", key) : span_of("NONE"),
	     "SCALAR_32F");
}

/* -1 leaves the choice of a type to cuBLASLt. */
static void take_optional_type(struct product *product, const char *name, const char *key)
{
	struct span type = value_of(product, "computeDesc", key);
	if (type.start)
		take(product, name, type, NULL);
	else
		set(product, name, integer_value(-1));
}

static void take_cublaslt_options(struct product *product)
{
	take(product, "pointer_mode", value_of(product, "computeDesc", "pointerMode"),
	     "POINTER_MODE_HOST");
	take_scale(product, "scalea", "a");
	take_scale(product, "scaleb", "b");
	take_scale(product, "scalec", "c");
	take_scale(product, "scaled", "d");
	take_scale(product, "scaleout", "dOut");
	take_scale(product, "scaleaux", "epilogueAux");
	take_optional_type(product, "biastype", "biasDataType");
	take_optional_type(product, "auxtype", "epilogueAuxDataType");
	take(product, "smcounttarget", value_of(product, "computeDesc", "smCountTarget"), "0");
	set(product, "amaxd",
	    integer_value(value_of(product, "computeDesc", "amaxDPointer").start != NULL));
	take(product, "fastaccum", value_of(product, "computeDesc", "fastAccumulationFlag"), "0");
	take(product, "batchmode", value_of(product, "Adesc", "batchMode"), "STRIDED");
}

static bool is_unread(const struct pair *pair, bool is_hip)
{
	return pair->group.length > 0 && !span_is(pair->group, "algo") &&
	       !list_has(KNOWN_KEYS, pair->key) && (is_hip || !list_has(CUBLASLT_KEYS, pair->key));
}

/* The descriptors' keys that this reader does not know, interned with commas between; or NULL. */
static const char *unread_keys(const struct product *product, bool is_hip)
{
	char names[LONGEST_LEFT_OUT];
	size_t length = 0;
	for (const struct pair *pair = product->pairs; pair < product->pairs + product->count;
	     pair++) {
		if (!is_unread(pair, is_hip) || length + pair->key.length + 1 >= sizeof names ||
		    pair->key.length == 0)
			continue;
		if (length > 0)
			names[length++] = ',';
		for (size_t i = 0; i < pair->key.length; i++)
			names[length++] =
				isalnum((uint8_t)pair->key.start[i]) ? pair->key.start[i] : '_';
	}
	return length > 0 ? intern(names, length) : NULL;
}

static bool read_product(struct product *product, const char *pairs, bool is_hip, bool may_be_cut)
{
	draft_start_named(product->draft, span_of(is_hip ? "hipblasLtMatmul" : "cublasLtMatmul"));
	product->count = 0;
	product->is_sound = split_pairs(pairs, product);
	/* The stream comes last, so a line that has it has all the rest. */
	struct span stream = value_of(product, "", "stream");
	if (!product->is_sound || !stream.start)
		return false;
	take_shape(product, is_hip);
	if (!product->is_sound)
		return false;
	if (!may_be_cut)
		draft_parse(product->draft, draft_field(product->draft, "stream"), stream);
	take_scalar(product, "alpha", is_hip);
	take_scalar(product, "beta", is_hip);
	if (is_hip)
		take_hipblaslt_options(product);
	else
		take_cublaslt_options(product);
	return product->is_sound;
}

/* Takes `text]` and the bracket that may follow it. */
static bool take_label(const char **at, struct span *label)
{
	*label = (struct span){*at, strcspn(*at, "] ")};
	if (label->start[label->length] != ']')
		return false;
	*at += label->length + 1;
	*at += **at == '[';
	return true;
}

/* cublasLtSSSMatmul and the like are what cuBLAS itself calls. */
static bool is_product(struct span function)
{
	size_t length = strlen("matmul");
	return function.length > length &&
	       names_agree((struct span){function.start + function.length - length, length},
			   span_of("matmul"));
}

enum log_verdict read_blaslt_trace(const struct log_line *line, struct call_draft *draft,
				   struct log_record *record)
{
	bool is_hip = has_prefix(line->marker, HIPBLASLT_MARKER);
	const char *at = line->marker + strlen(is_hip ? HIPBLASLT_MARKER : CUBLASLT);
	struct span process, level, function;
	int64_t pid;
	if (is_commented_out(line))
		return LOG_NOT_MINE;
	if (!take_label(&at, &process) || !span_to_integer(process, &pid) ||
	    !take_label(&at, &level) || !take_label(&at, &function))
		return LOG_NOT_UNDERSTOOD;
	if (!span_is(level, "Trace") || !is_product(function))
		return LOG_UNDERSTOOD;
	struct product product;
	product.draft = draft;
	if (!read_product(&product, at, is_hip, line->may_be_cut))
		return LOG_NOT_UNDERSTOOD;
	*record = (struct log_record){.draft = draft, .totals = ONE_CALL, .pid = (uint32_t)pid};
	record->totals.left_out = unread_keys(&product, is_hip);
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_cublaslt_line(struct log *log, void *state, struct log_line *line)
{
	(void)state;
	struct call_draft draft;
	struct log_record record = {0};
	enum log_verdict verdict = read_blaslt_trace(line, &draft, &record);
	if (record.draft)
		log_add(log, &record);
	return verdict;
}

const struct log_format blaslt_trace_log_format = {.markers = {CUBLASLT},
						   .read = read_cublaslt_line};
