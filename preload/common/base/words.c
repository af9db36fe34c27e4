#include "common/base/words.h"

#include <fnmatch.h>

struct span next_word(const char **list)
{
	struct span word = {*list, (size_t)(strchrnul(*list, ' ') - *list)};
	*list += word.length + (word.start[word.length] == ' ');
	return word;
}

static void copy_word(struct span span, char word[WORD_SIZE])
{
	size_t length = span.length < WORD_SIZE ? span.length : WORD_SIZE - 1;
	memcpy(word, span.start, length);
	word[length] = '\0';
}

bool copy_next_word(const char **list, char word[WORD_SIZE])
{
	copy_word(next_word(list), word);
	return *word;
}

bool list_has(const char *list, struct span word)
{
	while (*list) {
		struct span member = next_word(&list);
		if (member.length == word.length &&
		    memcmp(member.start, word.start, word.length) == 0)
			return true;
	}
	return false;
}

bool has_word(const char *words, char separator, const char *word, size_t length)
{
	const char ends[] = {separator, '\n', '\0'};
	for (;; words++) {
		size_t span = strcspn(words, ends);
		if (span == length && strncmp(words, word, length) == 0)
			return true;
		words += span;
		if (*words != separator)
			return false;
	}
}

/* Most texts fail on the glob's literal start. Testing that first saves calling fnmatch, which in a
 * multibyte locale converts both of its strings. */
static bool matches_glob(struct span glob, const char *text)
{
	for (size_t i = 0; i < glob.length; i++) {
		char letter = glob.start[i];
		if (letter == '*' || letter == '?' || letter == '[')
			break;
		if (letter != text[i])
			return false;
	}
	char pattern[WORD_SIZE];
	copy_word(glob, pattern);
	return fnmatch(pattern, text, 0) == 0;
}

bool matches_any_glob(const char *globs, const char *text)
{
	while (*globs)
		if (matches_glob(next_word(&globs), text))
			return true;
	return false;
}
