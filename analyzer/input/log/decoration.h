/* Removing what terminals, launchers and log collectors add to a line. */
#ifndef DIAGTRACE_INPUT_LOG_DECORATION_H
#define DIAGTRACE_INPUT_LOG_DECORATION_H

#include "input/log/parse/format.h"

/* A line with none of these bytes and no zero byte needs no remove_decoration. */
#define DECORATION_STARTS "\033\302\357"

/* Removes colour codes, byte order marks, the no-break spaces of web pages, and the zero bytes that
 * a crash leaves in a shared log. */
void remove_decoration(struct log_line *line);

/* Removes timestamps, the > of quoted mail, and rank tags. A rank tag sets the line's rank. */
void remove_prefixes(struct log_line *line);

#endif
