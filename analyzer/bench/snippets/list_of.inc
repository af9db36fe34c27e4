static void *list_of(void *first, size_t count, size_t pitch)
{
	void **list = on_host(count * sizeof *list);
	for (size_t i = 0; i < count; i++)
		list[i] = (char *)first + i * pitch;
	return to_device(list, count * sizeof *list);
}
