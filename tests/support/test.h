// Tests are CUnit tests that register themselves: each file is a suite, each TEST one behaviour.
// A test program runs from the top of the checkout. Its arguments, if any, choose the tests whose
// "suite/name" contains one of them.
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stdint.h>

// Defines a test that may be skipped. The function `lacks` returns why the test cannot run on this
// machine, or NULL if it can.
#define TEST_UNLESS(name, lacks)                                                                   \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(__FILE__, #name, name, lacks);                                               \
    }                                                                                              \
    static void name(void)

#define TEST(name) TEST_UNLESS(name, NULL)

// Each CHECK reports a failure and lets the test go on; those with two values print both. A failed
// REQUIRE also ends the test.
#define CHECK(condition) test_check((condition), #condition, __FILE__, __LINE__)
#define CHECK_INT(got, want) test_int((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
#define CHECK_NEAR(got, want, slack) test_near((got), (want), (slack), #got, __FILE__, __LINE__)
#define CHECK_TEXT(got, want) test_text((got), (want), true, #got, __FILE__, __LINE__)
#define CHECK_CONTAINS(got, part) test_text((got), (part), false, #got, __FILE__, __LINE__)
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)CHECK(true) : test_stop(#condition, __FILE__, __LINE__))

void test_register(const char *file, const char *name, void (*run)(void),
                   const char *(*lacks)(void));
bool test_check(bool holds, const char *text, const char *file, int line);
bool test_int(int64_t got, int64_t want, const char *text, const char *file, int line);
bool test_near(double got, double want, double slack, const char *text, const char *file, int line);
bool test_text(const char *got, const char *want, bool whole, const char *text, const char *file,
               int line);
_Noreturn void test_stop(const char *text, const char *file, int line);

#endif
