#include "features/mpi/handles.h"

#include "features/state/objects.h"
#include "hook/libraries.h"
#include "record/load_args.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/modules.h"

#include <errno.h>

/* All but the last are also in mpi.def. */
enum attribute {
	COMM_IS_INTER = 18,
	COMM_NEIGHBOURS,
	COMM_SIZE,
	COMM_RANK,
	COMM_PEERS,
	TYPE_SIZE,
};

/* These are in mpi.def too. */
enum root_kind {
	ROOT_IS_RANK,
	ROOT_IS_SELF,
	ROOT_IS_NULL,
};

/* These constants are part of each implementation's binary interface. Open MPI's are the Fortran
 * handles, since its C ones are addresses. */
#define OPEN_MPI_COMM_WORLD 0
#define OPEN_MPI_COMM_SELF 1
#define OPEN_MPI_COMM_NULL 2
#define OPEN_MPI_FIRST_TYPE 1
#define OPEN_MPI_IN_PLACE 1
#define OPEN_MPI_PROC_NULL (-2)
#define OPEN_MPI_ROOT (-4)
#define OPEN_MPI_CART 1
#define OPEN_MPI_GRAPH 2
#define MPICH_COMM_WORLD 0x44000000
#define MPICH_COMM_SELF 0x44000001
#define MPICH_COMM_NULL 0x04000000
#define MPICH_TYPE_NULL 0x0c000000
#define MPICH_IN_PLACE (-1)
#define MPICH_PROC_NULL (-1)
#define MPICH_ROOT (-3)
#define MPICH_CART 2
#define MPICH_GRAPH 1
/* A basic type's handle is 0x4c00SSNN, where SS is its size. */
#define MPICH_BASIC_TYPES 0x4c00
/* MPI_FLOAT_INT and the next three. MPI_LONG_DOUBLE_INT follows, unless a build lacks it. */
#define MPICH_FIRST_PAIR_TYPE 0x8c000000
#define MPICH_PAIR_TYPES 4
#define DIST_GRAPH 3 /* in both */

enum binary_interface {
	OTHER_MPI,
	OPEN_MPI,
	MPICH,
};

struct mpi {
	struct mpi *older;
	const struct module *module;
	uintptr_t base;
	enum binary_interface interface;
	bool knows_predefined;
	uintptr_t null_comm;
	int (*initialized)(int *answer);
	int (*finalized)(int *answer);
	int (*comm_size)(uintptr_t comm, int *size);
	int (*comm_rank)(uintptr_t comm, int *rank);
	int (*comm_test_inter)(uintptr_t comm, int *answer);
	int (*comm_remote_size)(uintptr_t comm, int *size);
	int (*topo_test)(uintptr_t comm, int *topology);
	int (*cartdim_get)(uintptr_t comm, int *dimensions);
	int (*graph_neighbors_count)(uintptr_t comm, int rank, int *count);
	int (*dist_graph_neighbors_count)(uintptr_t comm, int *in, int *out, int *is_weighted);
	int (*type_size)(uintptr_t type, int64_t *size);
	/* Open MPI's give NULL, and raise no error, for a number that is not in use. */
	uintptr_t (*comm_f2c)(int number);
	uintptr_t (*type_f2c)(int number);
};

static struct mpi *newest;

static void find_functions(struct mpi *mpi)
{
	const struct module *module = mpi->module;
	mpi->initialized = library_function(module, "PMPI_Initialized");
	mpi->finalized = library_function(module, "PMPI_Finalized");
	mpi->comm_size = library_function(module, "PMPI_Comm_size");
	mpi->comm_rank = library_function(module, "PMPI_Comm_rank");
	mpi->comm_test_inter = library_function(module, "PMPI_Comm_test_inter");
	mpi->comm_remote_size = library_function(module, "PMPI_Comm_remote_size");
	mpi->topo_test = library_function(module, "PMPI_Topo_test");
	mpi->cartdim_get = library_function(module, "PMPI_Cartdim_get");
	mpi->graph_neighbors_count = library_function(module, "PMPI_Graph_neighbors_count");
	mpi->dist_graph_neighbors_count =
		library_function(module, "PMPI_Dist_graph_neighbors_count");
	mpi->type_size = library_function(module, "PMPI_Type_size_x");
	mpi->comm_f2c = library_function(module, "PMPI_Comm_f2c");
	mpi->type_f2c = library_function(module, "PMPI_Type_f2c");
	if (!mpi->initialized || !mpi->finalized || !mpi->comm_size || !mpi->comm_rank ||
	    !mpi->comm_test_inter || !mpi->comm_remote_size || !mpi->type_size)
		return;
	/* Each mpi.h defines MPI_COMM_DUP_FN as one of these. */
	if (library_function(module, "OMPI_C_MPI_COMM_DUP_FN") && mpi->comm_f2c && mpi->type_f2c)
		mpi->interface = OPEN_MPI;
	else if (library_function(module, "MPIR_Dup_fn"))
		mpi->interface = MPICH;
}

static struct mpi *find(const struct module *module)
{
	struct mpi *mpi = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (mpi && (mpi->module != module || mpi->base != module->base))
		mpi = mpi->older;
	return mpi;
}

static struct mpi *add(const struct module *module)
{
	critical_enter();
	struct mpi *mpi = find(module);
	if (!mpi && (mpi = memory_keep(sizeof *mpi))) {
		*mpi = (struct mpi){.older = newest, .module = module, .base = module->base};
		find_functions(mpi);
		__atomic_store_n(&newest, mpi, __ATOMIC_RELEASE);
	}
	critical_leave();
	return mpi;
}

static void set_attribute(uintptr_t handle, enum attribute attribute, int64_t value)
{
	object_set(handle, attribute, &value);
}

/* Each question raises an error on a communicator of another topology. */
static void learn_neighbours(const struct mpi *mpi, uintptr_t comm, int rank)
{
	int topology;
	int count;
	int unused;
	if (!mpi->topo_test || !mpi->cartdim_get || !mpi->graph_neighbors_count ||
	    !mpi->dist_graph_neighbors_count || mpi->topo_test(comm, &topology) != 0)
		return;
	bool is_mpich = mpi->interface == MPICH;
	if (topology == (is_mpich ? MPICH_CART : OPEN_MPI_CART) &&
	    mpi->cartdim_get(comm, &count) == 0)
		set_attribute(comm, COMM_NEIGHBOURS, 2 * (int64_t)count);
	else if ((topology == (is_mpich ? MPICH_GRAPH : OPEN_MPI_GRAPH) &&
		  mpi->graph_neighbors_count(comm, rank, &count) == 0) ||
		 (topology == DIST_GRAPH &&
		  mpi->dist_graph_neighbors_count(comm, &unused, &count, &unused) == 0))
		set_attribute(comm, COMM_NEIGHBOURS, count);
}

static void learn_comm(const struct mpi *mpi, uintptr_t comm)
{
	int size;
	int rank;
	int is_inter;
	if (mpi->comm_size(comm, &size) != 0 || mpi->comm_rank(comm, &rank) != 0 ||
	    mpi->comm_test_inter(comm, &is_inter) != 0)
		return;
	set_attribute(comm, COMM_SIZE, size);
	set_attribute(comm, COMM_RANK, rank);
	set_attribute(comm, COMM_IS_INTER, is_inter != 0);
	if (!is_inter)
		learn_neighbours(mpi, comm, rank);
	if (!is_inter || mpi->comm_remote_size(comm, &size) == 0)
		set_attribute(comm, COMM_PEERS, size);
}

static void learn_type(const struct mpi *mpi, uintptr_t type)
{
	int64_t size;
	if (mpi->type_size(type, &size) == 0 && size >= 0)
		set_attribute(type, TYPE_SIZE, size);
}

/* Two threads may both run this, and then store the same values. */
static void learn_predefined(struct mpi *mpi)
{
	int has_started = 0;
	int has_ended = 0;
	mpi->initialized(&has_started);
	mpi->finalized(&has_ended);
	if (!has_started || has_ended)
		return;
	if (mpi->interface == OPEN_MPI) {
		mpi->null_comm = mpi->comm_f2c(OPEN_MPI_COMM_NULL);
		learn_comm(mpi, mpi->comm_f2c(OPEN_MPI_COMM_WORLD));
		learn_comm(mpi, mpi->comm_f2c(OPEN_MPI_COMM_SELF));
		for (int number = OPEN_MPI_FIRST_TYPE; mpi->type_f2c(number); number++)
			learn_type(mpi, mpi->type_f2c(number));
	} else {
		mpi->null_comm = MPICH_COMM_NULL;
		learn_comm(mpi, MPICH_COMM_WORLD);
		learn_comm(mpi, MPICH_COMM_SELF);
		for (unsigned i = 0; i < MPICH_PAIR_TYPES; i++)
			learn_type(mpi, MPICH_FIRST_PAIR_TYPE + i);
	}
	__atomic_store_n(&mpi->knows_predefined, true, __ATOMIC_RELEASE);
}

/* NULL for an implementation that is not known. */
static const struct mpi *mpi_of(const struct rule_call *call)
{
	struct mpi *mpi = find(call->spec->module);
	if (mpi && __atomic_load_n(&mpi->knows_predefined, __ATOMIC_ACQUIRE))
		return mpi;
	int saved_errno = errno;
	mpi = mpi ? mpi : add(call->spec->module);
	bool is_known = mpi && mpi->interface != OTHER_MPI;
	if (is_known)
		learn_predefined(mpi);
	errno = saved_errno;
	return is_known ? mpi : NULL;
}

/* The upper half of a register that holds an int may hold anything. */
static uintptr_t handle_in(const struct mpi *mpi, int64_t word)
{
	return mpi->interface == MPICH ? (uint32_t)word : (uintptr_t)word;
}

struct rule_value mpi_handle(const struct rule_call *call, int64_t word)
{
	const struct mpi *mpi = mpi_of(call);
	return mpi ? KNOWN_VALUE(handle_in(mpi, word)) : UNKNOWN_VALUE;
}

struct rule_value mpi_handle_at(const struct rule_call *call, int64_t address)
{
	const struct mpi *mpi = mpi_of(call);
	if (!mpi || (uintptr_t)address < LOWEST_ADDRESS)
		return UNKNOWN_VALUE;
	return mpi->interface == MPICH ? KNOWN_VALUE(READ_AS(uint32_t, (const char *)address))
				       : KNOWN_VALUE(READ_AS(uintptr_t, (const char *)address));
}

/* A rank that is left out of a new communicator gets the null one. */
struct rule_value mpi_comm_made(const struct rule_call *call, int64_t comm)
{
	const struct mpi *mpi = mpi_of(call);
	if (mpi && mpi->knows_predefined && (uintptr_t)comm != mpi->null_comm) {
		object_create(comm);
		learn_comm(mpi, comm);
	}
	return UNKNOWN_VALUE;
}

struct rule_value mpi_type_made(const struct rule_call *call, int64_t type)
{
	const struct mpi *mpi = mpi_of(call);
	if (mpi && mpi->knows_predefined && type != MPICH_TYPE_NULL)
		learn_type(mpi, type);
	return UNKNOWN_VALUE;
}

struct rule_value mpi_type_size(const struct rule_call *call, int64_t word)
{
	const struct mpi *mpi = mpi_of(call);
	if (!mpi)
		return UNKNOWN_VALUE;
	uintptr_t type = handle_in(mpi, word);
	if (mpi->interface == MPICH && type >> 16 == MPICH_BASIC_TYPES)
		return KNOWN_VALUE(type >> 8 & 0xff);
	struct rule_value size = UNKNOWN_VALUE;
	size.known = object_get(type, TYPE_SIZE, &size.number);
	return size;
}

struct rule_value mpi_in_place(const struct rule_call *call, int64_t buffer)
{
	const struct mpi *mpi = mpi_of(call);
	if (!mpi)
		return UNKNOWN_VALUE;
	return KNOWN_VALUE(buffer ==
			   (mpi->interface == MPICH ? MPICH_IN_PLACE : OPEN_MPI_IN_PLACE));
}

struct rule_value mpi_root_kind(const struct rule_call *call, int64_t root)
{
	const struct mpi *mpi = mpi_of(call);
	if (root >= 0)
		return KNOWN_VALUE(ROOT_IS_RANK);
	if (!mpi)
		return UNKNOWN_VALUE;
	bool is_mpich = mpi->interface == MPICH;
	if (root == (is_mpich ? MPICH_ROOT : OPEN_MPI_ROOT))
		return KNOWN_VALUE(ROOT_IS_SELF);
	return root == (is_mpich ? MPICH_PROC_NULL : OPEN_MPI_PROC_NULL) ? KNOWN_VALUE(ROOT_IS_NULL)
									 : UNKNOWN_VALUE;
}
