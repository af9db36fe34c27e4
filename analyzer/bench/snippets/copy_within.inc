static void copy_within(void *to, const void *from, size_t size)
{
	CHECK(cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, size, NULL));
}
