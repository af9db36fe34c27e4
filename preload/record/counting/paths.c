#include "record/counting/paths.h"

struct path_key {
	struct call_path *parent;
	struct arg_spec *spec;
	uintptr_t return_address;
	struct source *source;
	uint64_t query;
};

static bool is_linear_algebra(const struct arg_spec *spec)
{
	return !spec->is_region && catalog_is_linear_algebra(spec->function);
}

static void copy_checks(struct call_path *path, const struct counting_rule *rule)
{
	path->status_offset = rule->status.offset;
	path->real_offset = rule->real.offset;
	path->real_displacement = rule->real.displacement;
	path->real_mask = rule->real.mask;
	if ((rule->status.mask && !rule->status.indirect) ||
	    (rule->real.mask && !rule->real.indirect))
		path->status_offset = CHECKS_A_RESULT;
}

static inline struct call_path *find_path(struct path_table *table, struct path_key key,
					  uint32_t level)
{
	uint64_t hash = hash_word((uintptr_t)key.parent + key.return_address + key.query,
				  ((uintptr_t)key.spec + (uintptr_t)key.source) << 8);
	struct call_path **bucket = &table->buckets[hash % PATH_BUCKETS];
	for (struct call_path *path = *bucket; path; path = path->next)
		if (path->parent == key.parent && path->spec == key.spec &&
		    path->return_address == key.return_address && path->source == key.source &&
		    path->query == key.query)
			return path;
	if (table->path_count == MOST_PATHS)
		return NULL;
	struct call_path *path = &table->paths[table->path_count++];
	*path = (struct call_path){
		.parent = key.parent,
		.spec = key.spec,
		.level = level,
		.name = key.spec->function->name,
		.next = *bucket,
		.return_address = key.return_address,
		.source = key.source,
		.query = key.query,
		.depth = key.parent->depth + 1,
		.is_in_linear_algebra =
			key.parent->is_in_linear_algebra || is_linear_algebra(key.spec),
	};
	copy_checks(path, &key.spec->counting);
	__atomic_store_n(bucket, path, __ATOMIC_RELEASE);
	return path;
}

struct call_path *path_of_callee(struct path_table *table, struct call_path *parent,
				 struct arg_spec *spec, uint32_t level, uint64_t query)
{
	return find_path(table, (struct path_key){parent, spec, .query = query}, level);
}

struct call_path *path_of_call_from(struct path_table *table, struct call_path *parent,
				    struct arg_spec *spec, uint32_t level, uintptr_t return_address,
				    struct source *source)
{
	return find_path(table, (struct path_key){parent, spec, return_address, source, 0}, level);
}

/* A frame of the fast path is read from its site, which costs less than completing it. */
static int64_t integer_input(const struct frame *frame, const struct arg_spec *spec, int word)
{
	if (frame->spec)
		return signed_from_word(frame->inputs[word]);
	uint64_t raw = frame->site->words[word];
	return spec->steps[word].load == LOAD_I32 ? (int32_t)raw : (int64_t)raw;
}

static struct call_path *path_of_frame(struct path_table *table, struct call_path *parent,
				       const struct frame *frame)
{
	struct path_key key = {parent, .spec = frame->spec ? frame->spec
							   : (struct arg_spec *)frame->site->spec};
	if (frame->level == 1) {
		key.return_address =
			frame->spec ? frame->return_address : frame->site->return_address;
		key.source = frame->spec ? frame->source : frame->site->source;
	}
	unsigned shift = 0;
	for (uint64_t words = key.spec->aggregate_rule.query_words; words; words &= words - 1) {
		key.query |= query_class(integer_input(frame, key.spec, __builtin_ctzll(words)))
			     << shift;
		shift += QUERY_CLASS_BITS;
	}
	return find_path(table, key, frame->level);
}

struct call_path *path_of_open_call(struct thread *self)
{
	struct frame *end = &self->frames[self->depth];
	struct frame *frame = end;
	if (!self->paths)
		return NULL;
	while (frame > self->frames && !frame[-1].path)
		frame--;
	struct call_path *path = frame > self->frames ? frame[-1].path : &self->paths->root;
	for (; frame < end; frame++) {
		path = path_of_frame(self->paths, path, frame);
		if (!path)
			return NULL;
		path->saved = frame->saved;
		frame->has_counted_calls = false;
		__atomic_store_n(&frame->path, path, __ATOMIC_RELEASE);
	}
	return path;
}

struct path_site *path_site_of(struct path_table *table, struct call_path *parent,
			       struct arg_spec *spec, uintptr_t return_address)
{
	uint32_t hash = (uint32_t)return_address * SITE_HASH_FACTOR;
	struct path_site **link = &parent->sites[hash >> (32 - SITE_BUCKET_BITS)];
	for (; *link; link = &(*link)->next)
		if ((*link)->return_address == return_address && (*link)->spec == spec)
			return *link;
	if (table->site_count == MOST_PATHS)
		return NULL;
	struct path_site *site = &table->sites[table->site_count++];
	site->parent = parent;
	site->calls_until_trial = FREQUENT_CALLS;
	for (unsigned i = 0; i < spec->counting.size_count; i++)
		site->size_offsets[i] = spec->steps[spec->counting.sizes[i]].offset;
	site->return_address = return_address;
	site->spec = spec;
	__atomic_store_n(link, site, __ATOMIC_RELEASE);
	return site;
}
