#include "../support/unit.h"

#include "compiler/amd_options.h"
#include "compiler/code_object.h"
#include "compiler/compiler.h"

#include <elf.h>
#include <stdlib.h>

// Holds VALUES numbers in registers across a barrier, with 1024 threads to a workgroup, which
// leaves each 128 registers.
static const char kernel[] =
    "extern \"C\" __attribute__((global, amdgpu_flat_work_group_size(1024, 1024)))\n"
    "void kernel(volatile float *data) {\n"
    "    __attribute__((shared)) volatile float tile[LDS / 4];\n"
    "    int lane = __builtin_amdgcn_workitem_id_x();\n"
    "    float values[VALUES];\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < VALUES; i++) values[i] = data[lane + i];\n"
    "    tile[lane] = values[0];\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < VALUES; i++) data[lane + i] = values[i];\n"
    "}\n";

static Text compile(int values, int lds_bytes) {
    CompilerIdentity identity = {0};
    Text code = {0};
    Error error;
    bool has_clang = clang_compiler.identify("gfx90a", &identity, &error);
    text_free(&identity.name);
    text_free(&identity.detail);
    if (!has_clang)
        skip();
    char *source = formatted("#define VALUES %d\n#define LDS %d\n%s", values, lds_bytes, kernel);
    assert_succeeds(clang_compiler.compile("gfx90a", source, &code, &error), &error);
    free(source);
    return code;
}

TEST(a_kernel_that_fits_shows_what_it_uses) {
    Text code = compile(40, 49152);
    CodeResources used;
    Error reason;
    assert_true(code_resources(&code, &used));
    assert_in_range(used.vgprs, 40, 64);
    assert_int_equal(used.lds_bytes, 49152);
    assert_int_equal(used.spilled_vgprs + used.scratch_bytes, 0);
    assert_true(code_fits(&code, 16384, 65536, &reason));
    assert_false(code_fits(&code, 16385, 65536, &reason));
    assert_string_equal(reason.text, "needs 65537 bytes of LDS, and there are 65536");
    text_free(&code);
}

// The ELF header's ABI version is the code object's less 2.
TEST(code_for_an_arch_that_rocm_5_knows_is_of_version_4) {
    Text code = compile(1, 4);
    assert_int_equal(code.data[EI_ABIVERSION], 2);
    text_free(&code);
    assert_string_equal(code_object_option("gfx942"), "-mcode-object-version=5");
}

TEST(a_kernel_that_spills_says_how_many_registers) {
    Text code = compile(200, 4096);
    CodeResources used;
    Error reason;
    assert_true(code_resources(&code, &used));
    assert_in_range(used.spilled_vgprs, 200 - 128, 200);
    assert_true(used.scratch_bytes >= 4 * used.spilled_vgprs);
    assert_false(code_fits(&code, 0, 65536, &reason));
    assert_contains(reason.text, "spills ");
    text_free(&code);
}

TEST(other_code_and_cut_notes_have_no_resources) {
    static const char *const codes[] = {"", "\177ELF", "\xab.vgpr_count",
                                        "\xab.vgpr_count\xcd\x01"};
    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++) {
        Text code = {0};
        text_add(&code, codes[i]);
        CodeResources used;
        Error reason;
        assert_false(code_resources(&code, &used));
        assert_true(code_fits(&code, 1 << 20, 65536, &reason));
        text_free(&code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_fits_shows_what_it_uses),
        cmocka_unit_test(code_for_an_arch_that_rocm_5_knows_is_of_version_4),
        cmocka_unit_test(a_kernel_that_spills_says_how_many_registers),
        cmocka_unit_test(other_code_and_cut_notes_have_no_resources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
