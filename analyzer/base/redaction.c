#include "base/redaction.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/hash_table.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/base/words.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USER "USER"
#define HOST "HOST"
#define HOME "~"

/* What may stand before or after a path inside a longer text. */
#define PATH_BOUNDS " \t\n:;,=()\"'"

/* A user may be called lib. One of these standard names counts as a user's only directly under one
 * of FOLDERS_OF_USERS. */
#define STANDARD_FOLDERS \
	"bin build data dev etc home include lib lib64 local mnt opt run scratch share src srv " \
	"tmp usr var work"
#define FOLDERS_OF_USERS "data home homes people scratch tmp u user users Users work"

enum field_kind {
	HOST_FIELD,
	PATH_FIELD,
	TEXT_FIELD,
};

static bool has_started;

/* The private names, as a trie: a job may have thousands of hosts, and every word is looked up. A
 * node's key is its parent node and its last character. */
static struct hash_table prefixes;

struct prefix {
	const char *replacement; /* NULL unless it is a whole name */
};

struct private_name {
	size_t length;
	const char *replacement;
};

static struct hash_table results;   /* by the original's address and the kind of field */
static struct hash_table originals; /* by the result's address */

static uint64_t key_of(const struct prefix *before, char character)
{
	return hash_word(0, (uint64_t)(uintptr_t)before << CHAR_BIT | (unsigned char)character);
}

/* Paths in the system's own folders are left as they are, since no user's files are there. */
static bool is_system_path(const char *path)
{
	static const char *const folders[] = {"bin",	 "sbin",    "lib",  "lib64",
					      "libexec", "include", "share"};
	if (skip_prefix(&path, "/usr"))
		skip_prefix(&path, "/local");
	else if (has_prefix(path, "/share"))
		return false;
	for (size_t i = 0; i < COUNT(folders) && *path == '/'; i++) {
		const char *rest = path + 1;
		if (skip_prefix(&rest, folders[i]) && (!*rest || *rest == '/' || *rest == ':'))
			return true;
	}
	return false;
}

static void add_name(const char *text, size_t length, const char *replacement)
{
	struct prefix *prefix = NULL;
	for (size_t i = 0; i < length; i++)
		prefix = hash_table_obtain(&prefixes, key_of(prefix, text[i]), sizeof *prefix);
	if (prefix && !prefix->replacement)
		prefix->replacement = replacement;
}

/* CORP\alice and alice@corp.example have folders that are named alice. */
void redaction_add_user(const char *user)
{
	if (!user || *user == '/')
		return;
	add_name(user, strlen(user), USER);
	const char *backslash = strrchr(user, '\\');
	user = backslash ? backslash + 1 : user;
	add_name(user, strcspn(user, "@"), USER);
}

/* Adds the name without its domain too, unless it is an IP address. */
void redaction_add_host(const char *host)
{
	if (!host || *host == '/')
		return;
	add_name(host, strlen(host), HOST);
	if (host[strspn(host, "0123456789.")])
		add_name(host, strcspn(host, "."), HOST);
}

/* A system account may have /bin as its home, which is not private. */
void redaction_add_home(const char *home)
{
	if (!home || *home != '/' || is_system_path(home))
		return;
	size_t length = strlen(home);
	while (length > 0 && home[length - 1] == '/')
		length--;
	add_name(home, length, HOME);
}

void redaction_start(void)
{
	char host[HOST_NAME_MAX + 1] = "";
	if (gethostname(host, sizeof host - 1) == 0)
		redaction_add_host(host);
	const struct passwd *account = getpwuid(getuid());
	if (account) {
		redaction_add_user(account->pw_name);
		redaction_add_home(account->pw_dir);
	}
	redaction_add_user(getenv("USER"));
	redaction_add_home(getenv("HOME"));

	/* Libraries are named by their real paths. */
	char *real_home = getenv("HOME") ? realpath(getenv("HOME"), NULL) : NULL;
	redaction_add_home(real_home);
	free(real_home);
	has_started = true;
}

bool is_redacting(void)
{
	return has_started;
}

static bool is_in_word(char character)
{
	return isalnum((unsigned char)character);
}

static bool ends_component(char character)
{
	return !character || character == '/' || character == ':';
}

/* The longest private name that starts here and does not end inside a word. */
static struct private_name known_name_at(const char *text)
{
	struct private_name found = {0};
	const struct prefix *prefix = NULL;
	for (size_t length = 1; text[length - 1]; length++) {
		prefix = hash_table_find(&prefixes, key_of(prefix, text[length - 1]), NULL, NULL);
		if (!prefix)
			break;
		if (prefix->replacement && !is_in_word(text[length]))
			found = (struct private_name){length, prefix->replacement};
	}
	return found;
}

/* Anyone's folder in /home counts, since a log names no user. */
static struct private_name home_at(const char *text)
{
	struct private_name home = known_name_at(text);
	const char *user = text;
	if (skip_prefix(&user, "/home/")) {
		size_t length = strcspn(user, "/" PATH_BOUNDS);
		if (length > 0 && (size_t)(user - text) + length > home.length)
			home = (struct private_name){(size_t)(user - text) + length, HOME};
	}
	return home;
}

static bool is_in_folder_of_users(const char *start, const char *name)
{
	if (name == start || name[-1] != '/')
		return false;
	const char *folder = name - 1;
	while (folder > start && folder[-1] != '/')
		folder--;
	return has_word(FOLDERS_OF_USERS, ' ', folder, (size_t)(name - 1 - folder));
}

/* A name that is a number, or very short, counts only as a whole component of a path. Otherwise
 * users called "so" and "3" would spoil libblas.so.3. */
static struct private_name name_at(const char *start, const char *text)
{
	struct private_name name = known_name_at(text);
	if (name.length == 0)
		return name;
	bool is_component =
		(text == start || ends_component(text[-1])) && ends_component(text[name.length]);
	bool is_slight = name.length <= 2 || strspn(text, "0123456789") >= name.length;
	bool counts = has_word(STANDARD_FOLDERS, ' ', text, name.length)
			      ? is_in_folder_of_users(start, text)
			      : is_component || !is_slight;
	return counts ? name : (struct private_name){0};
}

/* Gives where it stopped, which is past `end` if a private name has a space in it. */
static const char *print_path(FILE *out, const char *start, const char *end)
{
	const char *text = start;
	while (text < end) {
		bool starts_path = text == start || strchr(PATH_BOUNDS, text[-1]);
		size_t length =
			starts_path && is_system_path(text) ? strcspn(text, PATH_BOUNDS) : 0;
		if (length > 0 && !memmem(text, length, "/../", strlen("/../"))) {
			fwrite(text, 1, length, out);
			text += length;
			continue;
		}
		struct private_name name = {0};
		if (*text == '/')
			name = home_at(text);
		else if (text == start || !is_in_word(text[-1]))
			name = name_at(start, text);
		if (name.length == 0) {
			fputc(*text++, out);
			continue;
		}
		/* A home may be mounted under another path, as in /mnt/nfs/home/alice. */
		fputs(*text == '/' && !starts_path ? "/" USER : name.replacement, out);
		text += name.length;
	}
	return text;
}

static void print_text(FILE *out, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, " \t\n");
		if (memchr(text, '/', length)) {
			text = print_path(out, text, text + length);
			continue;
		}
		length += strspn(text + length, " \t\n");
		fwrite(text, 1, length, out);
		text += length;
	}
}

static const char *redacted(const char *original, enum field_kind kind)
{
	if (!has_started || !original)
		return original;
	uint64_t key = hash_word(0, (uint64_t)(uintptr_t)original << 2 | kind);
	const char **result = hash_table_obtain(&results, key, sizeof *result);
	if (*result)
		return *result;
	struct memstream printed;
	FILE *out = memstream_open(&printed);
	if (kind == HOST_FIELD)
		fputs(HOST, out);
	else if (kind == PATH_FIELD)
		print_path(out, original, original + strlen(original));
	else
		print_text(out, original);
	char *text = memstream_close(&printed);
	if (strcmp(text, original) == 0) {
		free(text);
		return *result = original;
	}
	hash_table_add(&originals, hash_word(0, (uintptr_t)text), (void *)original);
	return *result = text;
}

const char *redacted_host(const char *host)
{
	return redacted(host, HOST_FIELD);
}

const char *redacted_path(const char *path)
{
	return redacted(path, PATH_FIELD);
}

const char *redacted_text(const char *text)
{
	return redacted(text, TEXT_FIELD);
}

const char *unredacted(const char *text)
{
	const char *original =
		hash_table_find(&originals, hash_word(0, (uintptr_t)text), NULL, NULL);
	return original ? original : text;
}
