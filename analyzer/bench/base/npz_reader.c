#include "bench/base/npz_reader.h"

#include "bench/base/memory_limit.h"
#include "common/base/allocate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define ZIP_STORED 0
#define ZIP_DEFLATED 8
#define NPY_SUFFIX ".npy"
#define DAMAGED "it is damaged"

struct file {
	const uint8_t *bytes;
	size_t size;
};

static bool has_range(struct file file, uint64_t offset, uint64_t size)
{
	return offset <= file.size && size <= file.size - offset;
}

static bool read_at(struct file file, uint64_t offset, void *to, size_t size)
{
	return has_range(file, offset, size) && memcpy(to, file.bytes + offset, size);
}

static const char *after_key(const char *header, const char *key)
{
	const char *value = strstr(header, key);
	return value ? value + strlen(key) + strspn(value + strlen(key), ": ") : "";
}

/* Gives the bytes in an element, or 0 for a type such as a record or a big-endian number. */
static size_t parse_type(const char *text, struct npz_array *array)
{
	if (text[0] != '\'' || !text[1] || !strchr("<|", text[1]) || !text[2] ||
	    !strchr("iufcU", text[2]))
		return 0;
	unsigned long size = strtoul(text + 3, NULL, 10);
	bool is_text = text[2] == 'U';
	bool is_number = size == 4 || size == 8 || (text[2] == 'c' ? size == 16 : size <= 2);
	if (size == 0 || (is_text ? size > UINT16_MAX : !is_number))
		return 0;
	array->type = (struct npy_type){text[2], (uint8_t)(is_text ? 4 : size)};
	return is_text ? 4 * size : size;
}

static bool parse_header(const char *header, size_t data_size, struct npz_array *array)
{
	uint64_t size = parse_type(after_key(header, "'descr'"), array);
	array->by_columns = strncmp(after_key(header, "'fortran_order'"), "True", 4) == 0;
	const char *shape = after_key(header, "'shape'");
	if (*shape++ != '(')
		return false;
	for (char *end; *(shape += strspn(shape, ", ")) != ')'; shape = end) {
		uint64_t length = strtoull(shape, &end, 10);
		if (end == shape || __builtin_mul_overflow(size, length, &size))
			return false;
		if (array->dimensions < 2)
			array->shape[array->dimensions] = length;
		array->dimensions++;
	}
	array->count = array->type.kind ? size / array->type.size : 0;
	return !array->type.kind || size == data_size;
}

/* Parses a .npy member, and moves its elements down over its header. */
static bool parse_npy(struct npz_array *array, size_t size)
{
	const size_t version_at = strlen(NPY_MAGIC);
	if (size < version_at + 6 || memcmp(array->bytes, NPY_MAGIC, version_at) != 0)
		return false;
	uint32_t length = 0;
	size_t length_size = array->bytes[version_at] == 1 ? 2 : 4;
	memcpy(&length, array->bytes + version_at + 2, length_size);
	size_t start = version_at + 2 + length_size + length;
	if (start > size)
		return false;
	char *header = checked(strndup(array->bytes + start - length, length));
	bool parsed = parse_header(header, size - start, array);
	free(header);
	memmove(array->bytes, array->bytes + start, size - start);
	array->file_offset += array->file_offset ? start : 0;
	return parsed;
}

static bool inflate_member(const uint8_t *stored, struct zip_member member, char *to)
{
	z_stream stream = {.next_in = (Bytef *)stored,
			   .avail_in = member.stored_size,
			   .next_out = (Bytef *)to,
			   .avail_out = member.size};
	bool whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
		     inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
	inflateEnd(&stream);
	return whole;
}

/* The sizes come from the central directory, since NumPy leaves them out of the local header. */
static bool read_member(struct file file, const struct zip_central *central,
			struct npz_array *array, struct problem *problem)
{
	struct zip_member member = central->member;
	struct zip_local local;
	if (!read_at(file, central->local_offset, &local, sizeof local) ||
	    local.magic != ZIP_LOCAL_MAGIC)
		return FAIL(problem, DAMAGED);
	uint64_t start = central->local_offset + sizeof local + local.member.name_length +
			 local.member.extra_length;
	if (!has_range(file, start, member.stored_size) ||
	    (member.method != ZIP_DEFLATED && member.stored_size != member.size))
		return FAIL(problem, DAMAGED);
	if (!(array->bytes = malloc(member.size + 1UL)))
		return FAIL(problem, "not enough memory for %s", array->name);
	array->file_offset = member.method == ZIP_STORED ? start : 0;
	bool unpacked = member.method == ZIP_DEFLATED
				? inflate_member(file.bytes + start, member, array->bytes)
				: read_at(file, start, array->bytes, member.size);
	return (unpacked && crc32(0, (Bytef *)array->bytes, member.size) == member.crc &&
		parse_npy(array, member.size)) ||
	       FAIL(problem, "its array %s is damaged", array->name);
}

static bool find_end(struct file file, struct zip_end *end)
{
	for (size_t back = sizeof *end; back <= file.size && back <= sizeof *end + UINT16_MAX;
	     back++)
		if (read_at(file, file.size - back, end, sizeof *end) &&
		    end->magic == ZIP_END_MAGIC)
			return true;
	return false;
}

static bool read_members(struct npz *npz, struct file file, struct problem *problem)
{
	struct zip_end end;
	uint32_t magic = 0;
	if (!find_end(file, &end))
		return FAIL(problem,
			    read_at(file, 0, &magic, sizeof magic) && magic == ZIP_LOCAL_MAGIC
				    ? "it is cut short"
				    : "it is not an .npz file");
	uint64_t offset = end.directory_offset;
	uint64_t stored = 0;
	double room = available_memory();
	for (unsigned i = 0; i < end.members; i++) {
		struct zip_central central;
		if (!read_at(file, offset, &central, sizeof central) ||
		    central.magic != ZIP_CENTRAL_MAGIC ||
		    !has_range(file, offset + sizeof central, central.member.name_length))
			return FAIL(problem, DAMAGED);
		const char *name = (const char *)file.bytes + offset + sizeof central;
		int stem = central.member.name_length - (int)strlen(NPY_SUFFIX);
		offset += sizeof central + central.member.name_length +
			  central.member.extra_length + central.comment_length;
		if (stem <= 0 || memcmp(name + stem, NPY_SUFFIX, strlen(NPY_SUFFIX)) != 0)
			continue;
		if (central.member.size == UINT32_MAX || central.local_offset == UINT32_MAX)
			return FAIL(problem, "it is past the 2 GiB that can be read");
		/* A zip bomb has members that overlap, and so can unpack to any size. */
		if ((stored += central.member.stored_size) > file.size)
			return FAIL(problem, DAMAGED);
		if ((room -= central.member.size) < 0)
			return FAIL(problem, "not enough memory for its arrays");
		APPEND(npz->arrays, npz->count, (struct npz_array){0});
		struct npz_array *array = &npz->arrays[npz->count - 1];
		snprintf(array->name, sizeof array->name, "%.*s", stem, name);
		if (!read_member(file, &central, array, problem))
			return false;
	}
	return true;
}

bool npz_read(struct npz *npz, const char *path, struct problem *problem)
{
	*npz = (struct npz){0};
	struct stat status;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (descriptor < 0)
		return FAIL(problem, "%s", strerror(errno));
	void *bytes = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)
			      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
			      : MAP_FAILED;
	close(descriptor);
	if (bytes == MAP_FAILED)
		return FAIL(problem, "it is not an .npz file");
	bool sound = read_members(npz, (struct file){bytes, status.st_size}, problem);
	munmap(bytes, status.st_size);
	return sound;
}

struct npz_array *npz_find(const struct npz *npz, const char *name)
{
	for (size_t i = 0; i < npz->count; i++)
		if (strcmp(npz->arrays[i].name, name) == 0)
			return &npz->arrays[i];
	return NULL;
}

void npz_free(struct npz *npz)
{
	for (size_t i = 0; i < npz->count; i++)
		free(npz->arrays[i].bytes);
	free(npz->arrays);
}
