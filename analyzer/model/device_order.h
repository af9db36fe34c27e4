/* A trace's device work, earliest first. Only chunks whose times overlap are in memory together. */
#ifndef DIAGTRACE_MODEL_DEVICE_ORDER_H
#define DIAGTRACE_MODEL_DEVICE_ORDER_H

#include "input/trace/device.h"

/* A kernel, copy or fill, by the device's clock. No sum or difference of two times overflows. */
struct device_interval {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t correlation;
	uint16_t device;
	uint8_t kind;	  /* a trace_device_work */
	uint8_t pageable; /* a set of trace_pageable */
};

struct device_reader *device_reader_open(struct trace *trace);

/* Gives false, and leaves `work` alone, at the end. */
bool device_reader_next(struct device_reader *reader, struct device_interval *work);

void device_reader_close(struct device_reader *reader);

#endif
