#include "record/source_reader.h"

source_reader_function *source_reader;
unsigned (*count_library_frames)(const struct thread *self);
