#include "features/state/objects.h"

#include "common/format/trace_encoding.h"
#include "record/fast_path.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "writer/definitions.h"

/* An address lives in one of the few slots after its hash, so a miss is fast however full the
 * table is. One that finds no room stays unknown. */
#define SLOT_COUNT (1U << 18)
#define SLOTS_TRIED 32
#define ALIVE 1U

struct object {
	uint32_t handle_id;
	uint32_t defined_in;
	uint32_t known;
	int64_t attributes[OBJECT_ATTRIBUTES];
};

/* The key is the address doubled, plus ALIVE. A slot keeps its object when the key changes. */
static struct slot {
	uint64_t key;
	struct object *object;
} slots[SLOT_COUNT + SLOTS_TRIED];

static bool distrusted;

static struct slot *first_slot(uint64_t address)
{
	return &slots[hash_word(0, address) % SLOT_COUNT];
}

static struct slot *find_key(uint64_t key)
{
	struct slot *slot = first_slot(key >> 1);
	for (const struct slot *end = slot + SLOTS_TRIED; slot < end; slot++) {
		uint64_t held = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
		if (held == 0)
			break;
		if (held == key)
			return slot;
	}
	return NULL;
}

static struct object *find(uint64_t address)
{
	const struct slot *slot = find_key(address << 1 | ALIVE);
	return slot ? slot->object : NULL;
}

/* Reuses the slot of a destroyed object, whose attributes are already cleared. It fails if another
 * thread takes the slot first. */
static struct object *claim(struct slot *slot, uint64_t held, uint64_t address)
{
	bool claimed = __atomic_compare_exchange_n(&slot->key, &held, address << 1 | ALIVE, false,
						   __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
	return claimed ? slot->object : NULL;
}

static struct object *add(uint64_t address)
{
	critical_enter();
	struct object *object = find(address);
	struct slot *slot = first_slot(address);
	for (const struct slot *end = slot + SLOTS_TRIED; slot < end && !object; slot++) {
		uint64_t held = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
		if (!slot->object)
			slot->object = memory_keep(sizeof *slot->object);
		if (slot->object && !(held & ALIVE))
			object = claim(slot, held, address);
	}
	critical_leave();
	return object;
}

static struct object *find_or_add(uint64_t address)
{
	struct object *object = find(address);
	if (object || address == 0)
		return object;
	struct slot *dead = find_key(address << 1);
	object = dead ? claim(dead, address << 1, address) : NULL;
	return object ? object : add(address);
}

static void note_change(void)
{
	__atomic_fetch_add(&handle_changes, 1, __ATOMIC_RELEASE);
}

static void forget(struct object *object)
{
	__atomic_store_n(&object->known, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&object->defined_in, 0, __ATOMIC_RELAXED);
	note_change();
}

void object_create(uint64_t address)
{
	struct object *object = find_or_add(address);
	if (object)
		forget(object);
}

void object_destroy(uint64_t address)
{
	struct slot *slot = find_key(address << 1 | ALIVE);
	if (!slot)
		return;
	forget(slot->object);
	__atomic_store_n(&slot->key, address << 1, __ATOMIC_RELEASE);
}

void object_set(uint64_t address, uint64_t attribute, const int64_t *value)
{
	struct object *object = attribute < OBJECT_ATTRIBUTES ? find_or_add(address) : NULL;
	if (object && value) {
		__atomic_store_n(&object->attributes[attribute], *value, __ATOMIC_RELAXED);
		__atomic_fetch_or(&object->known, 1U << attribute, __ATOMIC_RELEASE);
	} else if (object) {
		__atomic_fetch_and(&object->known, ~(1U << attribute), __ATOMIC_RELAXED);
	}
	note_change();
}

bool object_get(uint64_t address, uint64_t attribute, int64_t *value)
{
	const struct object *object = attribute < OBJECT_ATTRIBUTES ? find(address) : NULL;
	if (!object || distrusted ||
	    !(__atomic_load_n(&object->known, __ATOMIC_ACQUIRE) >> attribute & 1))
		return false;
	*value = __atomic_load_n(&object->attributes[attribute], __ATOMIC_RELAXED);
	return true;
}

uint32_t object_handle_id(uint64_t address)
{
	static uint32_t handles;

	struct object *object = find_or_add(address);
	if (!object)
		return 0;
	if (is_defined(&object->defined_in))
		return object->handle_id;
	critical_enter();
	if (!is_defined(&object->defined_in)) {
		object->handle_id = ++handles;
		define_handle(&object->defined_in, object->handle_id, address);
	}
	critical_leave();
	return is_defined(&object->defined_in) ? object->handle_id : 0;
}

void objects_distrust(void)
{
	distrusted = true;
	note_change();
}
