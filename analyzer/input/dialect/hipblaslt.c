/* hipBLASLt's bench and profile lines. */
#include "input/dialect/hipblaslt.h"

#include "common/client/hipblaslt.h"
#include "common/count.h"
#include "common/prefix.h"
#include "input/dialect/client_line.h"

#include <string.h>

#define CLIENT "hipblaslt-bench "
#define PROFILE "{ function: matmul,"

/* The trace has the descriptors as the program made them, and the other forms as the library then
 * rewrote them. Only these are sure to agree. */
uint64_t hipblaslt_twin_key(const struct call_draft *draft)
{
	uint64_t words = 0;
	for (const char *names = "m n k lda ldb ldd batchcount atype"; *names;)
		words |= (uint64_t)1
			 << routine_field(draft->function->routine, next_word(&names))->word;
	return twin_key_of(known_form_of(&hipblaslt_client, draft->function->routine->catalog),
			   draft, words);
}

static void set_epilogue(struct call_draft *draft, const struct epilogue_parts *parts)
{
	const char *epilogue = epilogue_with(parts);
	if (epilogue)
		draft_set(draft, draft_field(draft, "epilogue"), text_value(epilogue));
}

static const char *word_or(const char *word, const char *otherwise)
{
	return word ? word : otherwise;
}

static void read_options(struct call_draft *draft, const struct command_words *words)
{
	bool has_bias = word_after(words, "--bias_vector");
	set_epilogue(draft,
		     &(struct epilogue_parts){
			     word_after(words, "--gradient"),
			     word_after(words, "--use_e"),
			     has_bias ? word_or(word_after(words, "--bias_source"), "d") : "",
			     word_or(word_after(words, "--activation_type"), "none"),
		     });
}

/* The client has no flag for the order of a matrix. */
static void set_column_major(struct call_draft *draft)
{
	static const char *const orders[] = {"ordera", "orderb", "orderc", "orderd"};
	for (size_t i = 0; i < COUNT(orders); i++)
		draft_set(draft, draft_field(draft, orders[i]), text_value("HIPBLASLT_ORDER_COL"));
}

static enum log_verdict read_bench(struct log *log, struct log_line *line)
{
	struct client_line bench;
	enum log_verdict verdict =
		read_client_line(&hipblaslt_client, line, line->marker, read_options, &bench);
	if (verdict == LOG_UNDERSTOOD) {
		set_column_major(&bench.draft);
		/* It may say more than the trace line before it, even where we spell it alike. */
		bench.record.vendor_command = bench.command;
		bench.record.twin_key = hipblaslt_twin_key(&bench.draft);
		log_add(log, &bench.record);
	}
	return verdict;
}

struct profile_extras {
	int64_t calls;
	bool gradient;
	bool use_e;
	bool has_bias;
	struct client_word bias_source;
	struct client_word activation;
};

static bool read_extra(struct profile_extras *extras, struct span key, struct span value)
{
	bool is_true = list_has("true 1", value);
	extras->gradient |= is_true && span_is(key, "gradient");
	extras->use_e |= is_true && span_is(key, "use_e");
	extras->has_bias |= is_true && span_is(key, "bias_vector");
	struct client_word *word = span_is(key, "bias_source")	     ? &extras->bias_source
				   : span_is(key, "activation_type") ? &extras->activation
								     : NULL;
	if (word)
		snprintf(word->text, sizeof word->text, "%.*s", (int)value.length, value.start);
	return !span_is(key, "call_count") || span_to_integer(value, &extras->calls);
}

static enum log_verdict read_profile(struct log *log, const struct log_line *line)
{
	struct call_draft draft;
	draft_start_named(&draft, span_of("hipblasLtMatmul"));
	const struct known_form *known =
		known_form_of(&hipblaslt_client, draft.function->routine->catalog);
	struct profile_extras extras = {.bias_source = {"d"}, .activation = {"none"}};
	struct pair_list list = {.next = line->marker + strlen(PROFILE), .closing = '}'};
	while (next_pair(&list)) {
		const struct field *field = field_of_key(known, &draft, list.key);
		struct span value = list.value;
		if (span_is(list.key, "compute_type") && has_prefix(value.start, "c_"))
			value = (struct span){value.start + 2, value.length - 2};
		if (field ? !read_client_value(&hipblaslt_client, &draft, field, value)
			  : !read_extra(&extras, list.key, value))
			return LOG_NOT_UNDERSTOOD;
	}
	if (!list.is_closed || extras.calls <= 0)
		return LOG_NOT_UNDERSTOOD;
	set_epilogue(&draft,
		     &(struct epilogue_parts){extras.gradient, extras.use_e,
					      extras.has_bias ? extras.bias_source.text : "",
					      extras.activation.text});
	log_add(log, &(struct log_record){.draft = &draft,
					  .totals = {.calls = (uint64_t)extras.calls, .level = 1},
					  .form = LOG_PROFILE_FORM,
					  .twin_key = hipblaslt_twin_key(&draft)});
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	(void)state;
	if (*line->marker != '{')
		return read_bench(log, line);
	return is_commented_out(line) ? LOG_NOT_MINE : read_profile(log, line);
}

const struct log_dialect hipblaslt_dialect = {.markers = {CLIENT, PROFILE}, .read = read_line};
