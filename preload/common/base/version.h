/* The release. This is its only statement: scripts/project.mk and pyproject.toml read it here. */
#ifndef DIAGTRACE_COMMON_BASE_VERSION_H
#define DIAGTRACE_COMMON_BASE_VERSION_H

#define DIAGTRACE_VERSION "0.2.0"

#endif
