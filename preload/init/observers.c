#include "init/observers.h"

#include "common/base/count.h"
#include "features/blind_spots/observer.h"
#include "features/cpu_time/observer.h"
#include "features/crashes/observer.h"
#include "features/cudnn/builtins.h"
#include "features/earlier_threads/observer.h"
#include "features/fft/cufft.h"
#include "features/fft/dfti.h"
#include "features/fft/fftw.h"
#include "features/gpu/builtins.h"
#include "features/gpu/capture_state.h"
#include "features/gpu/cuda_driver.h"
#include "features/gpu/cupti.h"
#include "features/gpu/cupti_flush.h"
#include "features/gpu/graph_changes.h"
#include "features/gpu/observer.h"
#include "features/gpu/stream_capture.h"
#include "features/gpu_shapes/builtins.h"
#include "features/live/observer.h"
#include "features/matrices/observer.h"
#include "features/mpi/handles.h"
#include "features/onednn/builtins.h"
#include "features/operands/observer.h"
#include "features/petsc/builtins.h"
#include "features/source_lines/observer.h"
#include "features/stacks/observer.h"
#include "features/state/observer.h"
#include "features/state/state_rule.h"
#include "features/sysinfo/observer.h"

/* Observers hear of a call's entry in this order. Live text comes after the state rules, which fill
 * in values that it prints, and before the operands', whose search may crash on a bad pointer. */
static const struct observer *const table[] = {
	&stacks_observer,      &state_observer,	   &gpu_observer,      &live_observer,
	&operands_observer,    &sysinfo_observer,  &cpu_time_observer, &source_lines_observer,
	&blind_spots_observer, &matrices_observer, &crashes_observer,  &earlier_threads_observer,
};

enum {
	OBSERVER_COUNT = COUNT(table) // NOLINT(bugprone-sizeof-expression): it holds pointers.
};

_Static_assert(OBSERVER_COUNT <= MOST_OBSERVERS, "each observer needs a slot");

/* The C functions that a state rule can call, for what only code can ask of a library. */
static builtin_function *const builtins[BUILTIN_COUNT] = {
	[BUILTIN_REDIRECT] = redirect_lookup,
	[BUILTIN_CUDA_KERNEL_NAME] = cuda_kernel_name,
	[BUILTIN_CUDA_INITIALISED] = cuda_initialised,
	[BUILTIN_CUPTI_CLAIMED] = cupti_claimed,
	[BUILTIN_CUDA_CAPTURE_ENDING] = cuda_capture_ending,
	[BUILTIN_CUDA_WAITED] = cuda_waited,
	[BUILTIN_CUDA_CAPTURE_BEGAN] = cuda_capture_began,
	[BUILTIN_CUDA_WORK_QUEUED] = cuda_work_queued,
	[BUILTIN_CUDA_GRAPH] = cuda_graph,
	[BUILTIN_CUDA_UNTIMED_WORK_QUEUED] = cuda_untimed_work_queued,
	[BUILTIN_CUDNN_ATTRIBUTE_SET] = cudnn_attribute_set,
	[BUILTIN_CUDNN_ATTRIBUTE_GOT] = cudnn_attribute_got,
	[BUILTIN_CUDNN_LAYOUT] = cudnn_layout,
	[BUILTIN_PETSC_ROWS] = petsc_rows,
	[BUILTIN_PETSC_COLUMNS] = petsc_columns,
	[BUILTIN_PETSC_NONZEROS] = petsc_nonzeros,
	[BUILTIN_PETSC_KSP_MATRIX] = petsc_ksp_matrix,
	[BUILTIN_PETSC_PC_MATRIX] = petsc_pc_matrix,
	[BUILTIN_PETSC_OUTCOME] = petsc_outcome,
	[BUILTIN_ONEDNN_DESCRIPTION] = onednn_description,
	[BUILTIN_ONEDNN_ATTR_OF] = onednn_attr_of,
	[BUILTIN_ONEDNN_ATTRIBUTES] = onednn_attributes,
	[BUILTIN_ONEDNN_IS_ANY] = onednn_is_any,
	[BUILTIN_ONEDNN_IS_QUANTIZED] = onednn_is_quantized,
	[BUILTIN_MPI_HANDLE] = mpi_handle,
	[BUILTIN_MPI_HANDLE_AT] = mpi_handle_at,
	[BUILTIN_MPI_COMM_MADE] = mpi_comm_made,
	[BUILTIN_MPI_TYPE_MADE] = mpi_type_made,
	[BUILTIN_MPI_TYPE_SIZE] = mpi_type_size,
	[BUILTIN_MPI_IN_PLACE] = mpi_in_place,
	[BUILTIN_MPI_ROOT_KIND] = mpi_root_kind,
	[BUILTIN_FFTW_REQUESTED] = fftw_requested,
	[BUILTIN_FFTW_PLANNED] = fftw_planned,
	[BUILTIN_DFTI_CONFIGURED] = dfti_configured,
	[BUILTIN_CUFFT_LENGTHS] = cufft_lengths,
	[BUILTIN_CUFFT_PLANNED] = cufft_planned,
	[BUILTIN_GROUPED_MULTIPLY_ADDS] = grouped_multiply_adds,
	[BUILTIN_CUSPARSE_NONZEROS] = cusparse_nonzeros,
	[BUILTIN_NCCL_COMM_COUNT] = nccl_comm_count,
};

void observers_register_all(void)
{
	state_rules_use(builtins);
	for (size_t i = 0; i < OBSERVER_COUNT; i++)
		observer_register(table[i]);
}
