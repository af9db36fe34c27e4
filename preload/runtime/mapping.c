#include "runtime/mapping.h"

#include "runtime/memory.h"

#include <errno.h>
#include <sys/mman.h>

#define MOST_MAPPINGS 65536

/* The handler of SIGBUS reads this without the lock. */
static struct table {
	bool is_watching;
	bool is_detached;
	uint32_t used;
	struct mapping {
		char *base; /* NULL if the place is free */
		size_t size;
	} places[MOST_MAPPINGS];
} * table;

static bool are_allowed;
static const uint64_t zero;

struct sentinel mapping_sentinel = {&zero, 0};

bool mappings_prepare(void)
{
	table = memory_map_for_this_process(sizeof *table);
	return table != NULL;
}

/* A child that was forked without the fork handlers has a zeroed table and no mapped header. */
bool mappings_are_intact(void)
{
	return !table || !__atomic_load_n(&table->is_watching, __ATOMIC_ACQUIRE) ||
	       __atomic_load_n(mapping_sentinel.word, __ATOMIC_RELAXED) ==
		       __atomic_load_n(&mapping_sentinel.expected, __ATOMIC_RELAXED);
}

void mappings_watch(const uint64_t *word, uint64_t expected)
{
	mapping_sentinel = word ? (struct sentinel){word, expected} : (struct sentinel){&zero, 0};
	__atomic_store_n(&table->is_watching, word != NULL, __ATOMIC_RELEASE);
}

/* Makes every later comparison fail: neither a header nor zeroed memory has this value. */
static void spoil_sentinel(void)
{
	__atomic_store_n(&mapping_sentinel.expected, UINT64_MAX, __ATOMIC_RELAXED);
}

static bool replace(char *base, size_t size)
{
	return mmap(base, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* Replaces only the mapping that faulted. Without the lock, another thread may be unmapping any of
 * the others. */
bool mapping_absorb_fault(const void *address)
{
	uint32_t used = table ? __atomic_load_n(&table->used, __ATOMIC_ACQUIRE) : 0;
	for (uint32_t i = 0; i < used; i++) {
		char *base = __atomic_load_n(&table->places[i].base, __ATOMIC_ACQUIRE);
		if (base && (uintptr_t)address - (uintptr_t)base < table->places[i].size) {
			spoil_sentinel();
			return replace(base, table->places[i].size);
		}
	}
	return false;
}

void mappings_detach(void)
{
	if (table->is_detached || !table->is_watching)
		return;
	table->is_detached = true;
	spoil_sentinel();
	for (uint32_t i = 0; i < table->used; i++)
		if (table->places[i].base)
			replace(table->places[i].base, table->places[i].size);
}

static struct mapping *place_of(const void *base)
{
	struct mapping *place = table->places;
	while (place < table->places + table->used && place->base != base)
		place++;
	return place;
}

void mappings_allow(void)
{
	are_allowed = true;
}

void *mapping_open(int descriptor, uint64_t offset, size_t size)
{
	struct mapping *place = place_of(NULL);
	errno = ENOMEM;
	if (!are_allowed || place == table->places + MOST_MAPPINGS)
		return NULL;
	char *base =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
	if (base == MAP_FAILED)
		return NULL;
	memory_prefault(base, size, true);
	place->size = size;
	__atomic_store_n(&place->base, base, __ATOMIC_RELEASE);
	if (place == table->places + table->used)
		__atomic_store_n(&table->used, table->used + 1, __ATOMIC_RELEASE);
	return base;
}

void mapping_close(void *base, size_t size)
{
	struct mapping *place = place_of(base);
	if (place < table->places + table->used)
		__atomic_store_n(&place->base, NULL, __ATOMIC_SEQ_CST);
	munmap(base, size);
}

/* A thread may be about to read the sentinel, so ordinary memory stays in its place until the next
 * trace ends. */
void mappings_release(void)
{
	static struct mapping former_header;

	if (former_header.base)
		munmap(former_header.base, former_header.size);
	former_header = (struct mapping){0};
	uintptr_t watched = (uintptr_t)mapping_sentinel.word;
	mappings_watch(NULL, 0);
	for (struct mapping *place = table->places; place < table->places + table->used; place++) {
		if (!place->base)
			continue;
		if (watched - (uintptr_t)place->base < place->size) {
			former_header = *place;
			replace(place->base, place->size);
			place->base = NULL;
		} else {
			mapping_close(place->base, place->size);
		}
	}
	table->is_detached = false;
	__atomic_store_n(&table->used, 0, __ATOMIC_RELEASE);
}

void mappings_after_fork(void)
{
	mappings_watch(NULL, 0);
	table->is_detached = false;
	table->used = 0;
}
