#include "record/summary/launches.h"

const struct launch_handler *launch_handler;
