static void read_array(const char *path, long offset, void *array, size_t size, uint32_t crc)
{
	FILE *file = fopen(path, "rb");
	if (!file) {
		perror(path);
		exit(2);
	}
	if (fseek(file, offset, SEEK_SET) != 0 || fread(array, 1, size, file) != size ||
	    checksum(0, array, size) != crc) {
		fprintf(stderr, "%s is not the file that this program was made for\n", path);
		exit(2);
	}
	fclose(file);
}
