/* Allow-lists of variables: a trace gets attached to bug reports, and environments hold secrets. */
#include "common/secrets.h"
#include "common/system_probe_parts.h"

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

static void report_variable(const struct probe *probe, const char *entry)
{
	static char copy[FACT_MAX_LENGTH];

	snprintf(copy, sizeof copy, "%s", entry);
	char *value = strchr(copy, '=');
	if (!value || value - copy > 128 || is_secret_name(copy, value - copy))
		return;
	*value++ = '\0';
	fact_bytes(probe, copy, FACT_TEXT, value, hide_secrets(value, strlen(value)));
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
