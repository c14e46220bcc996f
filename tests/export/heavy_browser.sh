# shellcheck shell=bash
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"
# shellcheck source=tests/store/steps.sh
source "$ROOT/tests/store/steps.sh"

# Draws the report at a width of 1300, runs the script on standard input in it, and leaves the
# page's elements in the file `page`. The script's calls of `say` add lines to it.
browse() {
    command -v chromium >/dev/null || skip "needs chromium"
    gfxtune report -o report.html
    cat >>report.html <<END
<script>
const say = (...words) => document.querySelector("header").append(words.join(" ") + "\n");
const section = (title) => [...document.querySelectorAll("h2")].find((h) => h.textContent === title).parentElement;
const cells = (title, index) => [...section(title).querySelectorAll("tbody tr")].map((row) => [...row.cells].at(index).textContent);
const choose = (menu, index) => { menu.selectedIndex = index; menu.dispatchEvent(new Event("change", { bubbles: true })); };
$(cat)
</script>
END
    chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" --window-size=1300,900 \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --dump-dom "file://$PWD/report.html" 2>/dev/null | sed '/<script id="data"/,$d' >page
    expect_not_in page NaN
    expect_not_in page undefined
}

test_the_report_draws_and_sorts() {
    DETAIL='<img src=x>' invent gfxtune.db gfx942 304 MI300X <<'END'
gemm m=100 n=100 k=100 | gfxtune/slow 40 | lib/default 60
gemm m=200 n=100 k=100 | gfxtune/quick 5 | gfxtune/bad.X1 wrong | gfxtune/bad.X2 wrong
gemm m=300 n=100 k=100 | gfxtune/bad.X1 crashed
END
    weigh '<i>model' layer 'gemm m=100 n=100 k=100' 25
    browse <<'END'
const before = cells("Problems", -1);
section("Problems").querySelector("th[aria-sort=descending]").click();
say(before, "then", cells("Problems", -1));
END
    expect_in page 'slow,quick then quick,slow' '5 to 40 µs' '1.500×' 'problems solved, and 1 not' \
        'No run has measured' '<circle' 'no winner' 'bad, wrong</span>: 2 instances on 1 problem' \
        '&lt;img src=x&gt;' '&lt;i&gt;model'
}

test_the_report_shows_steps_parameters_changes_and_devices() {
    local one='gemm m=1 n=28672 k=14336 epilogue=acc+bias dtype=bf16' many='gemm m=16 n=28672 k=14336 dtype=bf16'
    local long=lib/cublaslt.id_66_tile_201_stages_35_splitk_1_red_0_swizzle_0_custom_0_inner_0_cluster_3
    invent gfxtune.db gfx942 304 MI300X monday <<<"$one | user/t.BM1.BN1 800"$'\n'"$many | $long 3000"
    CEILINGS='memory=4e12 bf16=8e14' invent gfxtune.db gfx942 304 MI300X tuesday <<END
$one | user/t.BM1.BN1 2000 | user/t.BM1.BN2 1000 | user/t.BM2.BN1 3000 | lib/default 2000
$many | $long 3000 | lib/default 24000
END
    invent gfxtune.db gfx950 256 MI355X <<<"$one | user/t.BM2.BN2 250"
    LOAD=sustained invent gfxtune.db gfx950 256 MI355X <<<"$many | user/t.BM2.BN2 1"
    step model 1 down "$one" 2
    step model 16 down "$many" 2
    browse <<'END'
say("headline", [...document.querySelectorAll(".figures strong")].map((e) => e.textContent).slice(1, 3));
say("heat", [...document.querySelectorAll(".heat td")].map((cell) => cell.textContent));
say("changes", cells("Last night's changes", 3), cells("Last night's changes", -1));
say("beside", cells("Two devices", 4), "only");
say("cut off", [...document.querySelectorAll("html, .scroll, td")].filter((e) => e.scrollWidth > e.clientWidth + 1).length);
say(section("Roofline").querySelector("p").textContent);
choose(menus.step, 2);
say("one step", document.querySelectorAll(".figures strong")[1].textContent, cells("Problems", 2));
choose(menus.device, 1);
say("burst", cells("Problems", 4));
choose(menus.load, 0);
say("sustained", cells("Problems", 4), "only");
END
    expect_in page 'headline 2 to 6 ms,4.000×' 'heat 2.00,1.00,3.00,' 'changes +25.0% t.BM1.BN1' 'beside 4 only' \
        'cut off 0' '4,000 GB/s ● bf16 800 TFLOP/s' 'one step 6 ms 2' 'burst 250' 'sustained 1 only'
}
