/* Allow-lists of variables: a trace gets attached to bug reports, and environments hold secrets. */
#include "common/base/count.h"
#include "common/base/secrets.h"
#include "common/base/span.h"
#include "common/probe/parts.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A word that ends in an underscore stands for every name that starts with it. */
static const char thread_variables[] =
	"OMP_ GOMP_ KMP_AFFINITY KMP_BLOCKTIME KMP_HW_SUBSET KMP_DUPLICATE_LIB_OK "
	"OPENBLAS_NUM_THREADS GOTO_NUM_THREADS BLIS_NUM_THREADS MKL_NUM_THREADS MKL_DYNAMIC "
	"MKL_DOMAIN_NUM_THREADS MKL_THREADING_LAYER NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS "
	"NUMBA_THREADING_LAYER JULIA_NUM_THREADS";

static const char other_variables[] =
	"LD_PRELOAD LD_LIBRARY_PATH LD_BIND_NOW GLIBC_TUNABLES LC_NUMERIC PYTHONPATH "
	"OPENBLAS_ MKL_ BLIS_ FLEXIBLAS LBT_DEFAULT_LIBS NPY_DISABLE_CPU_FEATURES "
	"CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING CUDA_MODULE_LOADING CUDA_HOME "
	"NVIDIA_TF32_OVERRIDE CUBLAS_ CUBLASLT_ CUSOLVERDN_ PYTORCH_CUDA_ALLOC_CONF "
	"ROCM_PATH ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES HIP_LAUNCH_BLOCKING HSA_ ROCBLAS_ "
	"ROCSOLVER_ HIPBLASLT_ MIOPEN_ SLURM_CPUS_PER_TASK "
	"DIAGTRACE_INCLUDE DIAGTRACE_EXCLUDE DIAGTRACE_LEVELS DIAGTRACE_START DIAGTRACE_CHECK "
	"DIAGTRACE_CAPTURE DIAGTRACE_GPU_TIME DIAGTRACE_LAYER DIAGTRACE_BACKTRACE DIAGTRACE_MODE "
	"DIAGTRACE_MAX_SIZE";

static bool is_listed(const char *list, const char *entry)
{
	return has_word(list, ' ', entry, strcspn(entry, "=")) ||
	       has_word(list, ' ', entry, strcspn(entry, "_=") + 1);
}

/* A prefix admits variables that we know nothing about. These are the ones whose text is known to
 * be a setting. */
static const char text_variables[] =
	"OMP_PROC_BIND OMP_PLACES OMP_SCHEDULE OMP_WAIT_POLICY OMP_DISPLAY_ENV OMP_TARGET_OFFLOAD "
	"OMP_ALLOCATOR GOMP_SPINCOUNT OPENBLAS_CORETYPE MKL_CBWR MKL_ENABLE_INSTRUCTIONS "
	"MKL_INTERFACE_LAYER MKL_BLAS_COMPUTE_MODE BLIS_ARCH_TYPE BLIS_MODEL_TYPE BLIS_THREAD_IMPL "
	"CUBLAS_LOGDEST_DBG CUBLAS_EMULATION_STRATEGY CUBLASLT_LOG_FILE CUSOLVERDN_LOG_FILE "
	"HSA_CU_MASK HSA_TOOLS_LIB ROCBLAS_LOG_PATH ROCBLAS_LOG_TRACE_PATH ROCBLAS_LOG_BENCH_PATH "
	"ROCBLAS_LOG_PROFILE_PATH ROCSOLVER_LOG_PATH ROCSOLVER_LOG_TRACE_PATH "
	"ROCSOLVER_LOG_BENCH_PATH ROCSOLVER_LOG_PROFILE_PATH HIPBLASLT_LOG_FILE MIOPEN_FIND_MODE "
	"MIOPEN_FIND_ENFORCE MIOPEN_USER_DB_PATH MIOPEN_CUSTOM_CACHE_DIR "
	"MIOPEN_DEBUG_FIND_ONLY_SOLVER";

static bool is_switch(const char *value)
{
	static const char words[][9] = {"true", "false", "on",	   "off",
					"yes",	"no",	 "enable", "disable"};
	for (size_t i = 0; i < COUNT(words); i++)
		if (span_is_in_any_case(span_of(value), words[i]))
			return true;
	return false;
}

/* Such as 4, 4,2, 0-3 8-11, :4096:8, 10.3.0 or 512M. */
static bool is_numeric(const char *value)
{
	const char *unit = value + strspn(value, "0123456789 ,.:-");
	return is_plain_number(value) || (strlen(unit) <= 2 && !unit[strspn(unit, "BKMGbkmg")]);
}

bool variable_is_harmless(const char *name, const char *value)
{
	size_t length = strlen(name);
	if (!is_listed(thread_variables, name) && !is_listed(other_variables, name))
		return true;
	if (is_secret_name(name, length) || strstr(value, "://"))
		return false;
	return has_word(thread_variables, ' ', name, length) ||
	       has_word(other_variables, ' ', name, length) ||
	       has_word(text_variables, ' ', name, length) || is_numeric(value) ||
	       is_switch(value) || path_exists(value, NULL);
}

static void report_variable(const struct probe *probe, const char *entry)
{
	static char copy[FACT_MAX_LENGTH];

	snprintf(copy, sizeof copy, "%s", entry);
	char *value = strchr(copy, '=');
	if (!value || value - copy > 128 || is_secret_name(copy, value - copy))
		return;
	*value++ = '\0';
	fact_text(probe, copy,
		  keeps_all_arguments() || variable_is_harmless(copy, value) ? value : STARS);
}

void probe_thread_variables(const struct probe *probe)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (is_listed(thread_variables, *entry))
			report_variable(probe, *entry);
}

void probe_other_variables(const struct probe *probe)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (is_listed(other_variables, *entry) && !is_listed(thread_variables, *entry))
			report_variable(probe, *entry);
}
