static void *on_device(size_t size)
{
	CUdeviceptr address;
	CHECK(cuMemAlloc(&address, size));
	return (void *)address;
}
