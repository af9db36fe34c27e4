static void *to_device(void *data, size_t size)
{
	void *copy = on_device(size);
	CHECK(cuMemcpyHtoD((CUdeviceptr)copy, data, size));
	free(data);
	return copy;
}
