#include "bench/gpu/buffers.h"

#include "bench/base/memory_limit.h"
#include "common/base/count.h"

#include <stdlib.h>
#include <string.h>

/* An allocation up to this size is made without reading /proc. */
#define SURELY_AVAILABLE (1 << 24)

static void *on_host(uint64_t address)
{
	void *pointer;
	memcpy(&pointer, &address, sizeof pointer);
	return pointer;
}

/* Linux overcommits: calloc would succeed, and the process be killed when it touched the memory. */
static void *host_memory(const struct buffer_store *store, const struct buffer *buffer, size_t size)
{
	bool fits = size <= SURELY_AVAILABLE || (double)size <= available_memory();
	void *memory = fits ? calloc(size, 1) : NULL;
	if (!memory)
		(void)FAIL(store->problem, "not enough memory for the %zu bytes of %s", size,
			   buffer->name);
	return memory;
}

static bool reserve(const struct buffer_store *store, const struct buffer *buffer, size_t size,
		    uint64_t *address)
{
	if (buffer->is_on_host) {
		*address = (uintptr_t)host_memory(store, buffer, size);
		return *address != 0;
	}
	int status = store->driver->allocate(address, size);
	if (status != 0)
		*address = 0;
	return status == CUDA_OUT_OF_MEMORY
		       ? FAIL(store->problem, "not enough device memory for the %zu bytes of %s",
			      size, buffer->name)
		       : driver_check(status, "allocating", store->problem);
}

static bool send(const struct buffer_store *store, uint64_t to, void *staged, size_t size)
{
	int status = store->driver->upload(to, staged, size);
	free(staged);
	return driver_check(status, "copying to the device", store->problem);
}

static bool make_list(const struct buffer_store *store, struct buffer *buffer)
{
	const struct layout *layout = &buffer->layout;
	size_t size = layout->members * sizeof(uint64_t);
	uint64_t *staged = reserve(store, buffer, size, &buffer->list)
				   ? host_memory(store, buffer, size)
				   : NULL;
	if (!staged)
		return false;
	for (size_t i = 0; i < layout->members; i++)
		staged[i] = buffer->address + i * layout->stride * element_bytes(layout);
	return send(store, buffer->list, staged, size);
}

bool buffer_make(const struct buffer_store *store, struct buffer *buffer)
{
	if (buffer->size && buffer->size->value > buffer->layout.extent)
		buffer->layout.extent = buffer->size->value;
	size_t size = layout_bytes(&buffer->layout);
	if (!reserve(store, buffer, size, &buffer->address))
		return false;
	if (buffer->size)
		return true;
	void *data =
		buffer->is_on_host ? on_host(buffer->address) : host_memory(store, buffer, size);
	if (!data)
		return false;
	fill_elements(data, &buffer->layout, &buffer->fill);
	return buffer->is_on_host || (send(store, buffer->address, data, size) &&
				      (!buffer->is_listed || make_list(store, buffer)));
}

static bool copy(const struct buffer_store *store, const struct buffer *buffer, uint64_t to,
		 uint64_t from)
{
	size_t size = layout_bytes(&buffer->layout);
	if (!buffer->is_on_host)
		return driver_check(store->driver->copy(to, from, size, NULL),
				    "copying on the device", store->problem);
	memcpy(on_host(to), on_host(from), size);
	return true;
}

bool buffer_save(const struct buffer_store *store, struct buffer *buffer)
{
	return !buffer->is_restored ||
	       (reserve(store, buffer, layout_bytes(&buffer->layout), &buffer->saved) &&
		copy(store, buffer, buffer->saved, buffer->address));
}

bool buffer_restore(const struct buffer_store *store, const struct buffer *buffer)
{
	return !buffer->is_restored || copy(store, buffer, buffer->address, buffer->saved);
}

bool buffer_status(const struct buffer_store *store, const struct buffer *buffer, int32_t *status,
		   size_t *place)
{
	size_t size = layout_bytes(&buffer->layout);
	int32_t *values = host_memory(store, buffer, size);
	bool is_read = values != NULL;
	if (values && buffer->is_on_host)
		memcpy(values, on_host(buffer->address), size);
	else if (values)
		is_read = driver_check(store->driver->download(values, buffer->address, size),
				       "copying from the device", store->problem);
	*status = 0;
	for (size_t i = 0; is_read && *status == 0 && i < layout_count(&buffer->layout); i++) {
		*status = values[i];
		*place = i;
	}
	free(values);
	return is_read;
}

void buffer_free(const struct buffer_store *store, struct buffer *buffer)
{
	const uint64_t addresses[] = {buffer->address, buffer->list, buffer->saved};
	for (size_t i = 0; i < COUNT(addresses); i++) {
		if (buffer->is_on_host)
			free(on_host(addresses[i]));
		else if (addresses[i])
			store->driver->release(addresses[i]);
	}
	buffer->address = buffer->list = buffer->saved = 0;
}
