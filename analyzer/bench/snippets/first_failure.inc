static int first_failure(const void *on_gpu, size_t count)
{
	int *values = on_host(count * sizeof *values), failure = 0;
	CHECK(cuMemcpyDtoH(values, (CUdeviceptr)on_gpu, count * sizeof *values));
	for (size_t i = 0; i < count && failure == 0; i++)
		failure = values[i];
	free(values);
	return failure;
}
