#include "writer/sources.h"

#include "common/base/file_time.h"
#include "common/base/hash.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "writer/definitions.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BUCKETS 16384
/* A program that generates code in a loop may give each piece a file name of its own. */
#define MOST_SOURCES (1U << 18)
#define MOST_BYTES ((size_t)32 << 20)

struct source_file {
	struct source_file *next;
	uint32_t id;
	uint32_t defined_in;
	uint8_t language;
	char name[];
};

struct source_key {
	enum source_language language;
	const char *file;
	const char *function;
	uint32_t line;
	uint64_t file_hash;
};

static size_t bytes_kept;

static void *keep_within_limit(size_t size)
{
	bytes_kept += size;
	return bytes_kept <= MOST_BYTES ? memory_keep(size) : NULL;
}

static bool is_file(const struct source_file *file, const struct source_key *key)
{
	return file->language == key->language && strcmp(file->name, key->file) == 0;
}

static struct source_file *keep_file(const struct source_key *key)
{
	static struct source_file *buckets[BUCKETS];
	static uint32_t count;

	struct source_file **bucket = &buckets[key->file_hash % BUCKETS];
	struct source_file *file = *bucket;
	while (file && !is_file(file, key))
		file = file->next;
	if (!file && (file = keep_within_limit(sizeof *file + strlen(key->file) + 1))) {
		*file = (struct source_file){*bucket, ++count, .language = key->language};
		stpcpy(file->name, key->file);
		*bucket = file;
	}
	return file;
}

static struct source *find(struct source **bucket, const struct source_key *key)
{
	struct source *source = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	while (source &&
	       (source->line != key->line || strcmp(source->function, key->function) != 0 ||
		!is_file(source->file, key)))
		source = source->next;
	return source;
}

static uint32_t source_count;

static struct source *add(struct source **bucket, const struct source_key *key)
{
	struct source_file *file = keep_file(key);
	struct source *source =
		file ? keep_within_limit(sizeof *source + strlen(key->function) + 1) : NULL;
	uint32_t id = source ? source_count + 1 : MOST_SOURCES;
	__atomic_store_n(&source_count, id, __ATOMIC_RELAXED);
	if (source) {
		*source = (struct source){*bucket, file, id, .line = key->line};
		stpcpy(source->function, key->function);
		__atomic_store_n(bucket, source, __ATOMIC_RELEASE);
	}
	return source;
}

struct source *source_keep(enum source_language language, const char *file, const char *function,
			   uint32_t line)
{
	static struct source *buckets[BUCKETS];

	struct source_key key = {language, file, function, line, hash_bytes(0, file, strlen(file))};
	struct source **bucket =
		&buckets[hash_bytes(hash_word(key.file_hash, line), function, strlen(function)) %
			 BUCKETS];
	struct source *source = find(bucket, &key);
	if (source || __atomic_load_n(&source_count, __ATOMIC_RELAXED) >= MOST_SOURCES)
		return source;
	critical_enter();
	source = find(bucket, &key);
	source = source ? source : add(bucket, &key);
	critical_leave();
	return source;
}

/* The size and the time of modification let the analyzer tell whether the file still has the text
 * that ran. A file that has changed since the process began may have been read before or after
 * that, so it gets neither. */
static bool define_file(struct source_file *file)
{
	static char absolute[PATH_MAX];

	if (is_defined(&file->defined_in))
		return true;
	if (!definition_begin())
		return false;
	struct stat status;
	bool exists = stat(file->name, &status) == 0 && S_ISREG(status.st_mode);
	uint64_t modified_ns = exists ? modified_ns_of(&status) : 0;
	bool is_unchanged = exists && modified_ns <= clock_program_start_unix_ns();
	definition_put_number(file->id);
	definition_put_number(file->language);
	definition_put_text(exists && *file->name != '/' && realpath(file->name, absolute)
				    ? absolute
				    : file->name);
	definition_put_number(is_unchanged ? (uint64_t)status.st_size : 0);
	definition_put_number(is_unchanged ? modified_ns : 0);
	return definition_commit(TRACE_DEFINE_SOURCE_FILE, &file->defined_in);
}

bool define_source(struct source *source)
{
	if (is_defined(&source->defined_in))
		return true;
	if (!define_file(source->file) || !definition_begin())
		return false;
	definition_put_number(source->id);
	definition_put_number(source->file->id);
	definition_put_number(source->line);
	definition_put_text(source->function);
	return definition_commit(TRACE_DEFINE_SOURCE, &source->defined_in);
}
