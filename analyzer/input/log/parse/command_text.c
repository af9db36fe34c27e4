#include "input/log/parse/command_text.h"

#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/client/client_form.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* AMD's clients hand the name of a YAML file to system(), where quotes no longer protect it. */
#define FILE_FLAGS "--yaml --data"

static size_t flag_length(const char *word)
{
	size_t length = strspn(word, "-");
	if (length < 1 || length > 2 || !isalpha((uint8_t)word[length]))
		return 0;
	while (isalnum((uint8_t)word[length]) || word[length] == '_' || word[length] == '-')
		length++;
	return length;
}

bool is_flag(const char *word)
{
	size_t length = flag_length(word);
	return length > 0 && !word[length] && !list_has("-inf -nan", span_of(word));
}

bool is_number(const char *word)
{
	double number;
	return word[strspn(word, "0123456789+-.e")] == '\0' && span_to_real(span_of(word), &number);
}

bool split_client_command(char *line, struct command_words *words)
{
	if (!split_command(line, words))
		return false;
	for (size_t i = 1; i < words->count; i++) {
		char *end = words->words[i] + flag_length(words->words[i]);
		if (end == words->words[i] || *end != '=')
			continue;
		if (words->count == MAX_COMMAND_WORDS)
			return false;
		memmove(&words->words[i + 1], &words->words[i],
			(++words->count - i) * sizeof *words->words);
		*end = '\0';
		words->words[++i] = end + 1;
	}
	return true;
}

bool asks_for_help(const char *arguments)
{
	for (const char *at = arguments; (at = strstr(at, "-h")); at++) {
		const char *word = at - (at > arguments && at[-1] == '-');
		if ((word == arguments || word[-1] == ' ') &&
		    list_has("-h --help", (struct span){word, strcspn(word, " ")}))
			return true;
	}
	return false;
}

const char *word_after(const struct command_words *words, const char *flag)
{
	for (size_t i = words->count; i-- > 1;)
		if (strcmp(words->words[i], flag) == 0)
			return i + 1 < words->count ? words->words[i + 1] : "";
	return NULL;
}

static bool add_verbatim(struct command_text *command, const char *word)
{
	size_t length = strlen(word);
	if (command->length + length + 2 > sizeof command->text)
		return false;
	if (command->length > 0)
		command->text[command->length++] = ' ';
	memcpy(command->text + command->length, word, length + 1);
	command->length += length;
	return true;
}

bool command_add(struct command_text *command, const char *word)
{
	const char *end = word;
	while (isalnum((uint8_t)*end) || *end == '-' || *end == '_' || *end == '.')
		end++;
	if (*word && !*end)
		return add_verbatim(command, word);
	struct memstream printed;
	print_shell_word(memstream_open(&printed), word);
	char *quoted = memstream_close(&printed);
	bool fits = add_verbatim(command, quoted);
	free(quoted);
	return fits;
}

bool command_keep_flag(struct command_text *command, char *const **next)
{
	char *const *flag = *next;
	if (!is_flag(*flag) || list_has(FILE_FLAGS, span_of(*flag)))
		return false;
	do {
		if (!command_add(command, *(*next)++))
			return false;
	} while (**next && (*next == flag + 1 ? !is_flag(**next) : is_number(**next)));
	return true;
}
