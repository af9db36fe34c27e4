#include "features/sysinfo/implementation.h"

#include "common/base/count.h"
#include "common/probe/library_probe.h"

#include <string.h>

/* BLIS's constants take far less, so a larger segment is not worth searching. */
#define LARGEST_SEARCH (4U << 20)

static bool mentions(const struct elf_object *object, const char *name)
{
	return elf_find_symbol(&object->symbols, name) != NULL;
}

static bool defines(const struct elf_object *object, const char *name)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, name);
	return symbol && elf_defines_function(symbol);
}

/* Netlib's code is plain loops. An optimised BLAS needs settings, threads or aligned buffers, and
 * one that forwards needs the loader. */
static bool is_reference(const struct elf_object *object)
{
	static const char others[][16] = {"getenv", "pthread_create", "GOMP_parallel",
					  "mmap",   "posix_memalign", "ATL_xerbla",
					  "dlsym",  "gotoblas"};
	for (size_t i = 0; i < COUNT(others); i++)
		if (mentions(object, others[i]))
			return false;
	return defines(object, "lsame_") && defines(object, "dcabs1_");
}

static bool segment_has(const struct elf_object *object, const Elf64_Phdr *segment,
			const char *text)
{
	return memmem(pointer_at(object->base + segment->p_vaddr), segment->p_filesz, text,
		      strlen(text)) != NULL;
}

/* Debian's libblas.so.3 from BLIS exports nothing but the BLAS, so its messages are the only sign.
 * A build without threads never reads their variable. */
static void look_for_blis(const struct elf_object *object, struct library_info *library)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type == PT_LOAD && segment->p_flags == PF_R &&
		    segment->p_filesz <= LARGEST_SEARCH &&
		    segment_has(object, segment, "libblis: ")) {
			library->implementation = IMPLEMENTATION_BLIS;
			library->is_serial = !segment_has(object, segment, "BLIS_NUM_THREADS");
			return;
		}
	}
}

void recognise_implementation(const struct elf_object *object, struct library_info *library)
{
	if (!defines(object, "dgemm_"))
		return;
	if (is_reference(object)) {
		library->implementation = IMPLEMENTATION_REFERENCE;
	} else if (mentions(object, "gotoblas")) {
		library->implementation = IMPLEMENTATION_OPENBLAS;
	} else if (mentions(object, "pthread_create") || mentions(object, "GOMP_parallel")) {
		library->implementation = IMPLEMENTATION_OTHER;
		if (mentions(object, "pthread_once") &&
		    !defines(object, "bli_info_get_version_str"))
			look_for_blis(object, library);
	}
}
