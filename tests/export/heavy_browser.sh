# shellcheck shell=bash
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

test_the_report_draws_and_sorts() {
    command -v chromium >/dev/null || skip "needs chromium"
    DETAIL='<img src=x>' invent gfxtune.db gfx942 304 MI300X <<'END'
gemm m=100 n=100 k=100 | gfxtune/slow 40 | lib/default 60
gemm m=200 n=100 k=100 | gfxtune/quick 5 | gfxtune/bad wrong
gemm m=300 n=100 k=100 | gfxtune/bad crashed
END
    weigh '<i>model' layer 'gemm m=100 n=100 k=100' 25
    gfxtune report -o report.html
    cat >>report.html <<'END'
<script>
const order = () => [...document.querySelector("tbody").rows].map((row) => row.lastChild.textContent);
const before = order();
document.querySelector("th[aria-sort=descending]").click();
document.title = `${before} then ${order()}`;
</script>
END
    chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --dump-dom "file://$PWD/report.html" 2>/dev/null | sed '/<script id="data"/,$d' >page
    expect_in page 'slow,quick then quick,slow' '1.005 ms' '1.500×' 'problems solved, and 1 not' \
        'Roofline' '<circle' 'no winner' '&lt;img src=x&gt;' '&lt;i&gt;model'
    expect_not_in page NaN
}
