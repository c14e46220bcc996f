// cmocka, with the headers that it needs first and a few assertions about errors.
#ifndef GFXTUNE_TESTS_SUPPORT_UNIT_H
#define GFXTUNE_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

// Ours has the same name. Include this header before any other of the project's.
#undef fail
#include "base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_succeeds(call, error)                                                               \
    assert_string_equal((call) ? "success" : (error)->text, "success")
#define assert_contains(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)
#define assert_refused(call, error, part)                                                          \
    do {                                                                                           \
        assert_false(call);                                                                        \
        assert_int_equal((error)->status, EXIT_USAGE);                                             \
        assert_contains((error)->text, part);                                                      \
    } while (0)

#endif
