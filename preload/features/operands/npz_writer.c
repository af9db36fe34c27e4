#include "features/operands/npz_writer.h"

#include "runtime/storage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_MEMBERS (CATALOG_MAX_ARGS + 8)
#define MAX_NAME 48
#define NPY_HEADER_SIZE 128
#define NPY_PREAMBLE NPY_MAGIC "\1\0\166\0" /* version 1.0, and the size of the rest */
#define ZIP_VERSION 20
#define FIRST_OF_JANUARY_1980 0x21

static struct {
	int descriptor;
	int error;
	uint64_t offset;
	uint16_t members;
	size_t directory_size;
	char directory[MAX_MEMBERS * (sizeof(struct zip_central) + MAX_NAME)];
} zip;

static uint32_t crc32_of(uint32_t crc, const uint8_t *bytes, size_t size)
{
	static uint32_t table[256];

	for (uint32_t i = table[255] ? 256 : 0; i < 256; i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
	}
	crc = ~crc;
	for (size_t i = 0; i < size; i++)
		crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 0xff];
	return ~crc;
}

static void append(const void *bytes, size_t size)
{
	errno = 0;
	if (!zip.error && !write_at(zip.descriptor, bytes, size, zip.offset))
		zip.error = errno ? errno : ENOSPC;
	zip.offset += size;
}

void npz_start(int descriptor)
{
	memset(&zip, 0, offsetof(__typeof__(zip), directory));
	zip.descriptor = descriptor;
}

static const char *npy_header(const struct npy_array *array)
{
	static char header[NPY_HEADER_SIZE] = NPY_PREAMBLE;

	char *end = header + sizeof header;
	char *out = header + sizeof NPY_PREAMBLE - 1;
	/* The size of a text counts its characters, of four bytes each. */
	out += snprintf(out, end - out, "{'descr': '<%c%d', 'fortran_order': %s, 'shape': (",
			array->type.kind, array->type.size / (array->type.kind == 'U' ? 4 : 1),
			array->by_columns ? "True" : "False");
	for (unsigned i = 0; i < array->dimensions; i++)
		out += snprintf(out, end - out, "%" PRIu64 ", ", array->shape[i]);
	out = stpcpy(out, "), }");
	memset(out, ' ', end - out);
	end[-1] = '\n';
	return header;
}

void npz_add(const struct npy_array *array)
{
	char name[MAX_NAME];
	const char *header = npy_header(array);
	size_t size = array->type.size;
	for (unsigned i = 0; i < array->dimensions; i++)
		size *= array->shape[i];
	struct zip_member member = {
		.version_needed = ZIP_VERSION,
		.date = FIRST_OF_JANUARY_1980,
		.crc = crc32_of(crc32_of(0, (const uint8_t *)header, NPY_HEADER_SIZE), array->bytes,
				size),
		.stored_size = (uint32_t)(NPY_HEADER_SIZE + size),
		.size = (uint32_t)(NPY_HEADER_SIZE + size),
		.name_length = (uint16_t)snprintf(name, sizeof name, "%.40s.npy", array->name),
	};
	struct zip_central central = {ZIP_CENTRAL_MAGIC, ZIP_VERSION, member,
				      .local_offset = (uint32_t)zip.offset};
	memcpy(mempcpy(zip.directory + zip.directory_size, &central, sizeof central), name,
	       member.name_length);
	zip.directory_size += sizeof central + member.name_length;
	zip.members++;

	append(&(struct zip_local){ZIP_LOCAL_MAGIC, member}, sizeof(struct zip_local));
	append(name, member.name_length);
	append(header, NPY_HEADER_SIZE);
	append(array->bytes, size);
}

bool npz_finish(void)
{
	struct zip_end end = {ZIP_END_MAGIC, .members_on_disk = zip.members, .members = zip.members,
			      .directory_size = (uint32_t)zip.directory_size,
			      .directory_offset = (uint32_t)zip.offset};
	append(zip.directory, zip.directory_size);
	append(&end, sizeof end);
	errno = zip.error;
	return !zip.error;
}
