/* The stand-in CUPTI's one subscriber and its callbacks on driver functions. STANDIN_OTHER_TOOL
 * pretends that a tool such as Nsight holds the subscription. -DREFUSING builds a CUPTI that is
 * incompatible with the driver, and -DNEWER one with a function that the others lack.
 * With STANDIN_UNREPORTED_CLONES there is no callback when a graph's node is cloned. */
#include "cupti_shared.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef REFUSING
#define IS_REFUSING true
#else
#define IS_REFUSING false
#endif

#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function

/* The stand-in driver's functions that make callbacks. */
static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
	NAMED(cuLaunchKernel),	      NAMED(cuLaunchKernel_ptsz),  NAMED(cuLaunchKernelEx),
	NAMED(cuLaunchKernelEx_ptsz), NAMED(cuGraphLaunch),	   NAMED(cuMemcpy),
	NAMED(cuMemcpyHtoD_v2),	      NAMED(cuMemcpyHtoD_v2_ptds), NAMED(cuMemcpyDtoH_v2),
	NAMED(cuMemcpyDtoDAsync_v2),  NAMED(cuMemcpyPeerAsync),	   NAMED(cuMemsetD8Async),
	NAMED(cuMemcpyHtoDAsync_v2),
};

struct CUpti_Subscriber_st {
	_Atomic CUpti_CallbackFunc callback;
	void *user_data;
	atomic_bool is_enabled[CUPTI_DRIVER_TRACE_CBID_SIZE];
	atomic_bool wants_clones;
};

static struct CUpti_Subscriber_st the_subscriber;
static pid_t started_by;
static atomic_bool has_exited;

static void make_callback(uint32_t id, const void *arguments, uint32_t correlation, bool is_entry)
{
	static _Thread_local uint64_t correlation_data;
	CUpti_CallbackFunc callback = the_subscriber.callback;
	CUpti_CallbackData data = {
		.callbackSite = is_entry ? CUPTI_API_ENTER : CUPTI_API_EXIT,
		.functionName = names[id],
		.functionParams = arguments,
		.correlationData = &correlation_data,
		.correlationId = correlation,
	};

	if (callback && the_subscriber.is_enabled[id] && !has_exited)
		callback(the_subscriber.user_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static void make_clone_callback(const struct work *original, const struct work *clone)
{
	CUpti_CallbackFunc callback = the_subscriber.callback;
	CUpti_GraphData graph = {.node = (CUgraphNode)clone, .originalNode = (CUgraphNode)original};

	if (callback && the_subscriber.wants_clones && !getenv("STANDIN_UNREPORTED_CLONES"))
		callback(the_subscriber.user_data, CUPTI_CB_DOMAIN_RESOURCE,
			 CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
			 &(CUpti_ResourceData){.resourceDescriptor = &graph});
}

static void note_exit(void)
{
	has_exited = true;
}

/* The real library is C++, and its objects are destroyed by handlers like this one. */
__attribute__((constructor)) static void register_exit_handler(void)
{
	atexit(note_exit);
}

bool cupti_is_usable(const char *function)
{
	static const struct observer observer = {make_callback, record_work, make_clone_callback};

	if (!started_by) {
		__typeof__(standin_observe) *observe =
			dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_observe");

		started_by = getpid();
		observe(&observer);
	}
	if (started_by == getpid() && !has_exited)
		return true;
	fprintf(stderr, "cupti: %s %s\n", function,
		has_exited ? "after the exit handlers" : "in a forked child");
	return false;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
			   void *user_data)
{
	if (IS_REFUSING || !cupti_is_usable(__func__))
		return CUPTI_ERROR_NOT_INITIALIZED;
	if (the_subscriber.callback || getenv("STANDIN_OTHER_TOOL"))
		return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
	for (size_t id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
		the_subscriber.is_enabled[id] = false;
	the_subscriber.wants_clones = false;
	the_subscriber.user_data = user_data;
	the_subscriber.callback = callback;
	*subscriber = &the_subscriber;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
			      void *user_data, UNUSED CUpti_SubscriberParams *parameters)
{
	return cuptiSubscribe(subscriber, callback, user_data);
}

static bool is_subscribed(const char *function, CUpti_SubscriberHandle subscriber)
{
	return cupti_is_usable(function) && subscriber == &the_subscriber && subscriber->callback;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
	if (!is_subscribed(__func__, subscriber))
		return CUPTI_ERROR_INVALID_PARAMETER;
	subscriber->callback = NULL;
	return CUPTI_SUCCESS;
}

static bool is_driver_callback(CUpti_CallbackDomain domain, uint32_t id)
{
	return domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
				CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
	bool is_clone =
		domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;

	if (!is_subscribed(__func__, subscriber) || !(is_clone || is_driver_callback(domain, id)))
		return CUPTI_ERROR_INVALID_PARAMETER;
	*(is_clone ? &subscriber->wants_clones : &subscriber->is_enabled[id]) = enable;
	return CUPTI_SUCCESS;
}

/* The real library has a name for every id below the limit, and "INVALID" for 0. */
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
	if (!is_driver_callback(domain, id))
		return CUPTI_ERROR_INVALID_PARAMETER;
	*name = names[id] ? names[id] : "INVALID";
	return CUPTI_SUCCESS;
}

#ifdef NEWER
CUptiResult cuptiActivityEnableDriverApi(UNUSED CUpti_CallbackId id, UNUSED uint8_t enable)
{
	return CUPTI_SUCCESS;
}
#endif

CUptiResult cuptiGetVersion(uint32_t *version)
{
	*version = CUPTI_API_VERSION;
	return CUPTI_SUCCESS;
}
