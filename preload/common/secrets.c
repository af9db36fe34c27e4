#include "common/secrets.h"

#include "common/count.h"
#include "common/prefix.h"
#include "common/span.h"

#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define SHORTEST_TOKEN 20

/* Whole parts only, or --max-tokens and --keyframes would lose their values. */
static bool is_secret_part(const char *part, size_t length)
{
	static const char words[][8] = {"key", "pass", "pwd", "auth", "cookie", "bearer", "sig"};
	static const char endings[][16] = {"token",	 "secret",	"password",	"passwd",
					   "passphrase", "apikey",	"accesskey",	"secretkey",
					   "credential", "credentials", "authorization"};
	for (size_t i = 0; i < COUNT(words); i++)
		if (length == strlen(words[i]) && strncasecmp(part, words[i], length) == 0)
			return true;
	for (size_t i = 0; i < COUNT(endings); i++) {
		size_t size = strlen(endings[i]);
		if (length >= size && strncasecmp(part + length - size, endings[i], size) == 0)
			return true;
	}
	return false;
}

bool is_secret_name(const char *name, size_t length)
{
	for (size_t start = 0, end = 0; end <= length; end++) {
		if (end < length && name[end] != '_' && name[end] != '-')
			continue;
		if (is_secret_part(name + start, end - start))
			return true;
		start = end + 1;
	}
	return false;
}

static bool is_issued_token(const char *word, size_t length)
{
	static const char prefixes[][12] = {"ghp_", "gho_",  "ghs_",  "github_pat_", "glpat-",
					    "sk-",  "xoxb-", "xoxp-", "AKIA",	     "eyJ"};
	if (length < SHORTEST_TOKEN)
		return false;
	for (size_t i = 0; i < COUNT(prefixes); i++)
		if (has_prefix(word, prefixes[i]))
			return true;
	return has_prefix(word, "hf_") && !memchr(word + 3, '_', length - 3);
}

/* A value runs to the end of a word that it is the point of, and otherwise as in a script. */
static struct span value_at(const char *start, bool fills_word)
{
	if (fills_word)
		return span_of(start);
	if (*start == '"' || *start == '\'')
		return (struct span){start + 1, strcspn(start + 1, *start == '"' ? "\"" : "'")};
	return (struct span){start, strcspn(start, " \t\n&;\"'")};
}

/* With no password, the user's part is often a token. */
static struct span url_secret(const char *authority)
{
	const char *at = memrchr(authority, '@', strcspn(authority, "/ \t\n"));
	if (!at)
		return (struct span){authority, 0};
	const char *colon = memchr(authority, ':', at - authority);
	const char *start = colon ? colon + 1 : authority;
	return (struct span){start, at - start};
}

/* The secret that a name is, or announces. */
static struct span secret_for(const char *name, size_t length, bool starts_word, const char *end)
{
	const char *after = name + length;
	if (has_prefix(after, "://"))
		return url_secret(after + 3);
	if (is_issued_token(name, length))
		return (struct span){name, strspn(name, NAME_CHARACTERS ".")};
	if (!is_secret_name(name, length))
		return (struct span){after, 0};
	if (*name == '-' && after + 1 < end && (!*after || *after == ' ') && after[1] != '-')
		return value_at(after + 1, !*after);
	if (has_prefix(after, ": "))
		return (struct span){after + 2, strcspn(after + 2, "\n\"'")};
	if (has_prefix(after, "\":"))
		return value_at(after + 2 + strspn(after + 2, " "), false);
	const char *equals = after + strspn(after, " ");
	if (*equals == '=')
		return value_at(equals + 1 + strspn(equals + 1, " "),
				starts_word && equals == after);
	return (struct span){after, 0};
}

size_t hide_secrets(char *words, size_t length)
{
	const char *end = words + length;
	char *out = words;
	for (const char *next = words; next < end;) {
		size_t name = strspn(next, NAME_CHARACTERS);
		struct span secret = name ? secret_for(next, name, out == words || !out[-1], end)
					  : (struct span){next + 1, 0};
		size_t kept = secret.start - next;
		size_t stars = secret.length < 3 ? secret.length : 3;
		memmove(out, next, kept);
		memset(out + kept, '*', stars);
		out += kept + stars;
		next = secret.start + secret.length;
	}
	*out = '\0';
	return out - words;
}
