#include "common/base/memstream.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"

#include <stdlib.h>

FILE *capture_start(struct capture *capture)
{
	capture->stream = checked(open_memstream(&capture->text, &capture->length));
	return capture->stream;
}

char *capture_finish(struct capture *capture)
{
	return checked(fclose(capture->stream) == 0 ? capture->text : NULL);
}

void capture_to_csv_cell(struct capture *capture, FILE *out)
{
	print_csv_cell(out, capture_finish(capture));
	free(capture->text);
}
