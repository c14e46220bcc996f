# shellcheck shell=bash
# Reads the main loop out of an AMD kernel's code.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# disassemble ARCH GLOB PROBLEM: of one instance with SPLIT1, leaves the kernel's instructions in `kernel`, and
# in `loop` the shortest loop of those with the most matrix instructions.
disassemble() {
    need_clang
    compile_sample "$1" "$2" 1 "$3" >compiled
    expect_equal "$(wc -l <compiled)" 1
    "llvm-objdump-$llvm_version" -d --symbolize-operands \
        "$(cut -f2 compiled)" | sed -nE 's| *//.*||; s/^\t//p; s/^[0-9a-f]* *<(L[0-9]+)>:/\1:/p' >kernel
    awk '
        { line[NR] = $0; products[NR] = products[NR - 1] + /^v_(mfma|wmma)/ }
        /:$/ { label[$1] = NR }
        /^s_c?branch/ && ($2 ":") in label {
            start = label[$2 ":"]; count = products[NR] - products[start]
            if (count > most || count == most && NR - start < last - first) {
                most = count; first = start; last = NR
            }
        }
        END { for (i = first + 1; most && i <= last; i++) if (line[i] !~ /:$/) print line[i] }
    ' kernel >loop
    [[ -s loop ]] || fail "$2 has no loop of matrix instructions"
}

count_in_loop() {
    grep -Ec "$1" loop || true
}

# The percentage of the loop's cycles in which llvm-mca has the matrix unit at work.
matrix_unit_busy() {
    "llvm-mca-$llvm_version" -mtriple=amdgcn-amd-amdhsa -mcpu="$1" -iterations=100 loop | awk '
        /^Total Cycles:/ { cycles = $3 / 100 }
        /- HWXDL/ { column = substr($1, 2) + 1 }
        /^Resource pressure per iteration/ { getline; getline; print int(100 * $column / cycles) }'
}
