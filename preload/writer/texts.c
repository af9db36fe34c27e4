#include "writer/texts.h"

#include "common/format/trace_encoding.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "writer/definitions.h"

#define MAX_LENGTH 16384
#define BUCKETS 16384
#define MAX_TEXTS (1U << 18)

struct text {
	struct text *next;
	uint32_t id;
	uint32_t defined_in;
	size_t length;
	char bytes[];
};

static struct text *by_id[MAX_TEXTS + 1];

static struct text *find(struct text **bucket, const char *bytes, size_t length)
{
	struct text *text = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	while (text && (text->length != length || memcmp(text->bytes, bytes, length) != 0))
		text = text->next;
	return text;
}

static struct text *add(struct text **bucket, const char *bytes, size_t length)
{
	static uint32_t count;

	struct text *text = count < MAX_TEXTS ? memory_keep(sizeof *text + length) : NULL;
	if (!text)
		return NULL;
	*text = (struct text){.next = *bucket, .id = ++count, .length = length};
	memcpy(text->bytes, bytes, length);
	by_id[text->id] = text;
	__atomic_store_n(bucket, text, __ATOMIC_RELEASE);
	return text;
}

struct text *text_keep(const char *bytes, size_t limit)
{
	static struct text *buckets[BUCKETS];

	size_t length = strnlen(bytes, limit < MAX_LENGTH ? limit : MAX_LENGTH);
	while (length > 0 && bytes[length - 1] == ' ')
		length--;
	struct text **bucket = &buckets[hash_bytes(0, bytes, length) % BUCKETS];
	struct text *text = find(bucket, bytes, length);
	if (text)
		return text;
	critical_enter();
	text = find(bucket, bytes, length);
	text = text ? text : add(bucket, bytes, length);
	critical_leave();
	return text;
}

uint32_t text_id(struct text *text)
{
	if (!text || is_defined(&text->defined_in))
		return text ? text->id : 0;
	critical_enter();
	bool defined = define_text(&text->defined_in, text->id, text->bytes, text->length);
	critical_leave();
	return defined ? text->id : 0;
}

const char *text_bytes(uint32_t id, size_t *length)
{
	const struct text *text = id <= MAX_TEXTS ? by_id[id] : NULL;
	*length = text ? text->length : 0;
	return text ? text->bytes : NULL;
}
