/* Lets a preload that was built on a newer system load on glibc 2.28. The Makefile includes this
 * ahead of each of the preload's sources. The linker would bind each function below to its newest
 * symbol version, which old systems lack. The older versions behave the same, since the functions
 * only moved into libc or were renamed. */
#ifndef DIAGTRACE_COMMON_BASE_OLDEST_GLIBC_H
#define DIAGTRACE_COMMON_BASE_OLDEST_GLIBC_H

#if defined __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#define C99_SCANF_GLIBC "GLIBC_2.7"
#define DLINFO_GLIBC "GLIBC_2.3.3"
#elif defined __aarch64__
#define FIRST_GLIBC "GLIBC_2.17"
#define C99_SCANF_GLIBC FIRST_GLIBC
#define DLINFO_GLIBC FIRST_GLIBC
#endif

#if defined FIRST_GLIBC && !defined __ASSEMBLER__

#define BIND_TO(name, older, version) __asm__(".symver " #name ", " #older "@" version)
#define BIND_TO_FIRST_VERSION(name) BIND_TO(name, name, FIRST_GLIBC)

BIND_TO(dlinfo, dlinfo, DLINFO_GLIBC);
BIND_TO_FIRST_VERSION(dlclose);
BIND_TO_FIRST_VERSION(dlerror);
BIND_TO_FIRST_VERSION(dlopen);
BIND_TO_FIRST_VERSION(dlsym);
BIND_TO_FIRST_VERSION(pthread_attr_getstacksize);
BIND_TO_FIRST_VERSION(pthread_getcpuclockid);
BIND_TO_FIRST_VERSION(pthread_key_create);
BIND_TO_FIRST_VERSION(pthread_mutex_trylock);
BIND_TO_FIRST_VERSION(pthread_setspecific);
BIND_TO_FIRST_VERSION(pthread_sigmask);

/* For arch/oldest_stat.c. */
BIND_TO_FIRST_VERSION(__fxstat);
BIND_TO_FIRST_VERSION(__lxstat);
BIND_TO_FIRST_VERSION(__xstat);

/* From 2.38 the headers choose these, which differ only in accepting 0b before a binary number. */
BIND_TO(__isoc23_strtol, strtol, FIRST_GLIBC);
BIND_TO(__isoc23_strtoll, strtoll, FIRST_GLIBC);
BIND_TO(__isoc23_strtoul, strtoul, FIRST_GLIBC);
BIND_TO(__isoc23_strtoull, strtoull, FIRST_GLIBC);
BIND_TO(__isoc23_sscanf, __isoc99_sscanf, C99_SCANF_GLIBC);

#endif
#endif
