/* Emphasis on a terminal. Each string is empty anywhere else. */
#ifndef DIAGTRACE_COMMON_BASE_TEXT_STYLE_H
#define DIAGTRACE_COMMON_BASE_TEXT_STYLE_H

struct text_style {
	const char *heading;
	const char *faint;
	const char *hot;
	const char *alarm;
	const char *reset;
};

#define PLAIN_STYLE ((struct text_style){"", "", "", "", ""})
#define COLOUR_STYLE ((struct text_style){"\033[1m", "\033[2m", "\033[33m", "\033[31m", "\033[0m"})

#endif
