/* Noting the numerical libraries that are loaded and that the catalog does not cover. */
#ifndef DIAGTRACE_FEATURES_BLIND_SPOTS_UNTRACED_LIBRARIES_H
#define DIAGTRACE_FEATURES_BLIND_SPOTS_UNTRACED_LIBRARIES_H

/* For each file that is loaded. Needs the critical section. */
void note_untraced_library(const char *soname);

#endif
