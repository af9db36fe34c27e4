#include "common/base/memstream.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"

#include <stdlib.h>

FILE *memstream_open(struct memstream *printed)
{
	printed->stream = checked(open_memstream(&printed->text, &printed->length));
	return printed->stream;
}

char *memstream_close(struct memstream *printed)
{
	return checked(fclose(printed->stream) == 0 ? printed->text : NULL);
}

void memstream_to_csv_cell(struct memstream *printed, FILE *out)
{
	print_csv_cell(out, memstream_close(printed));
	free(printed->text);
}
