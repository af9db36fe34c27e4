/* Headless Chromium, driven through its DevTools protocol on a pair of pipes. A test has one, with
 * one tab. An exception in the page, or a breach of its security policy, fails the test. */
#ifndef DIAGTRACE_TEST_BROWSER_H
#define DIAGTRACE_TEST_BROWSER_H

#include "harness.h"

/* Waits until it has loaded, and skips the test if there is no Chromium. */
void open_page(const char *name);

/* For a suite's .fini. */
void close_browser(void);

/* `parameters` is JSON with single quotes. Gives the result. */
const cJSON *tell_browser(const char *method, const char *parameters);

/* Evaluates JavaScript, awaits it, and gives it as String() does. */
const char *evaluate(const char *script);

/* The text of each element that matches and is displayed, with a bar between them. */
const char *texts(const char *selector);

/* With the mouse, in the middle of the first element that matches. */
void click(const char *selector);

/* Names of keys with spaces between them: "Tab ArrowDown Enter /". */
void press(const char *keys);
void type_text(const char *text);

#define assert_texts(selector, expected) cr_assert_str_eq(texts(selector), expected)
#define assert_evaluates(script, expected) cr_assert_str_eq(evaluate(script), expected)

#endif
