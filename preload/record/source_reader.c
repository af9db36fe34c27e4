#include "record/source_reader.h"

source_reader_function *source_reader;
bool source_reader_runs_interpreter;
unsigned (*count_library_frames)(const struct thread *self);
