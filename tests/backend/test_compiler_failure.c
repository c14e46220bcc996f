// Whose fault a failed compilation is.
#include "../support/unit.h"

#include "compiler/failure.h"

TEST(a_lack_of_memory_is_the_machines) {
    static const char *const logs[] = {
        "\ncc1: out of memory allocating 65536 bytes after a total of 1048576 bytes\n",
        "virtual memory exhausted: Cannot allocate memory\n",
        "/usr/bin/ld: final link failed: memory exhausted\n",
        "LLVM ERROR: out of memory\nAllocation failed\n",
        "  what():  std::bad_alloc\n",
        "kernel.hip(80): catastrophic error: out of memory\n",
        "ptxas fatal   : Memory allocation failure\n",
        "cc: fatal error: Killed signal terminated program cc1\n",
    };
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        Error error;
        assert_false(fail_to_compile(logs[i], 1, &error));
        assert_int_equal(error.status, EXIT_MACHINE);
        assert_true(error.out_of_memory);
    }
}

TEST(the_same_words_in_the_source_are_not) {
    static const char *const logs[] = {
        "source:3:5: error: expected ';'\n    3 |     puts(\"out of memory\")\n",
        "source:1:2: error: #error out of memory\n",
        "source:9:1: error: static assertion failed: \"the tile runs out of memory\"\n",
    };
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        Error error;
        assert_false(fail_to_compile(logs[i], 1, &error));
        assert_int_equal(error.status, EXIT_FOUND);
        assert_false(error.out_of_memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_memory_is_the_machines),
        cmocka_unit_test(the_same_words_in_the_source_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
