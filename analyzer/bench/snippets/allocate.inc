// Zeros, starting `offset` bytes past a multiple of 64: rounding can depend on that.
static void *allocate(size_t size, size_t offset)
{
	char *memory = aligned_alloc(64, (offset + size) / 64 * 64 + 64);
	if (!memory) {
		perror("allocate");
		exit(2);
	}
	return memset(memory + offset, 0, size);
}
