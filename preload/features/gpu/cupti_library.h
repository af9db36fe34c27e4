/* Finding and loading CUPTI, which is never linked. */
#ifndef DIAGTRACE_FEATURES_GPU_CUPTI_LIBRARY_H
#define DIAGTRACE_FEATURES_GPU_CUPTI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void cupti_callback(void *user, int domain, uint32_t id, const void *data);
typedef void cupti_buffer_request(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void cupti_buffer_return(void *context, uint32_t stream, uint8_t *buffer, size_t size,
				 size_t used);

/* Each gives 0 for success. They bypass the hooks. */
struct cupti {
	int (*subscribe)(void **subscriber, cupti_callback *callback, void *user);
	int (*unsubscribe)(void *subscriber);
	int (*get_callback_name)(int domain, uint32_t id, const char **name);
	int (*enable_callback)(uint32_t enable, void *subscriber, int domain, uint32_t id);
	int (*register_buffers)(cupti_buffer_request *request, cupti_buffer_return *give_back);
	int (*enable_activity)(int kind);
	int (*disable_activity)(int kind);
	int (*next_record)(uint8_t *buffer, size_t used, void **record);
	int (*count_dropped)(void *context, uint32_t stream, size_t *count);
	int (*set_flush_period)(uint32_t ms);
	int (*flush_all)(uint32_t flags);
	int (*get_node_id)(uintptr_t node, uint64_t *id);
};

/* Gives false to be offered another copy. */
typedef bool cupti_attempt(const struct cupti *cupti);

/* Offers the copies that it finds, likeliest first. `driver_major` is 0 if it is not known. Takes
 * the loader's lock, so it must not run in the critical section. */
struct module;
void cupti_search(const struct module *driver, int driver_major, cupti_attempt *attempt);

#endif
