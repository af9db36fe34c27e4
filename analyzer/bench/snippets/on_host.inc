static void *on_host(size_t size)
{
	void *data = calloc(size, 1);
	CHECK(data == NULL);
	return data;
}
