#include "record/source_reader.h"

source_reader_function *source_reader;
