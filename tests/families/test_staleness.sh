# shellcheck shell=bash
# Which edits make a stored result stale. They are made in a copy of the installation.

install_copy() {
    mkdir -p copy/share/gfxtune
    cp -r "$BUILD/bin" "$BUILD/lib" copy
    cp -r "$ROOT/kernels" copy/share/gfxtune
    cp -r "$ROOT/tests/families/example" family
    OURS=copy/share/gfxtune/kernels
    sed -i 's/^params:.*/params: {BM: [32], BN: [32]}/' family/my_gemm.yaml
    cc -shared -fPIC -I"$BUILD/include" "$ROOT/tests/vendor/example/loops.c" -o loops.cpu.so
    sweep_of "gemm m=8 n=8 k=8" "pool n=1 c=1 size=4 window=2" >sweep.yaml
}

# expect_due PROVIDERS_AND_OPS: whose results a run now gives a new fingerprint.
expect_due() {
    GFXTUNE_PROVIDER_PATH=. copy/bin/gfxtune run sweep.yaml --cache hot --kernels family \
        --providers gfxtune,user,loops --instances 'my_gemm.*,pool_cpu.CHANNELS1,loops.block8' >/dev/null
    touch known
    sqlite3 gfxtune.db "SELECT DISTINCT i.provider, m.fingerprint_id FROM measurements m
                        JOIN instances i ON i.id = m.instance_id" | sort >now
    expect_equal "$(comm -13 known now | cut -d'|' -f1 | paste -sd' ')" "$1"
    mv now known
}

test_comments_spacing_and_guesses_stale_nothing() {
    install_copy
    expect_due "gfxtune loops user"
    local file
    for file in family/my_gemm.c $OURS/include/gfxtune/arguments/gemm.h $OURS/reference/gemm.c $OURS/cpu/pool_cpu.c; do
        sed -i '1i /* A remark\n   on two lines. */\n' "$file"
        sed -i 's|;$|; // it'\''s "so"|; s/^    /\t/' "$file"
    done
    sed -i 's/k % 8 == 0/(k%8)==0/; 1i # A remark.' family/my_gemm.yaml
    printf 'worth_trying: [m > 1]\ntile: [BM, BN]\n' >>family/my_gemm.yaml
    sed -i 's/^} gfxtune_conv_args/int64_t more;\n&/' $OURS/include/gfxtune/arguments/conv.h
    expect_due ""
    expect_sql "SELECT count(*) FROM results" 3
}

test_a_change_stales_the_results_that_depend_on_it() {
    install_copy
    expect_due "gfxtune loops user"
    echo 'const char *const address = "http://one";' >>family/my_gemm.c
    expect_due user
    sed -i 's|//one|//two|' family/my_gemm.c
    expect_due user
    sed -i 's/k % 8/k % 4/' family/my_gemm.yaml
    expect_due user
    cc -O1 -shared -fPIC -I"$BUILD/include" "$ROOT/tests/vendor/example/loops.c" -o loops.cpu.so
    expect_due loops
    echo 'enum { MENDED };' >>$OURS/reference/gemm.c
    expect_due "loops user"
}
