// Progress in a log, by a clock that the test sets.
#include "tests/support/unit.h"

#include "base/files.h"
#include "base/progress.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static time_t now;

// build.cmake links this as clock_gettime.
int made_up_clock(clockid_t clock, struct timespec *time);
int made_up_clock(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){.tv_sec = now};
    return 0;
}

static void do_a_job(void) {
    progress_begin(3, 30);
    progress_next(10);
    progress_skip();
    progress_next(10);
    now += 1;
    progress_update(0.1, "too soon to say");
    now += 1799;
    progress_update(0.5, "checking");
    now += 1800;
    note("a \033[2J note");
    progress_next(10);
    progress_update(0.5, "too soon after the note");
    now += 20;
    progress_update(0.9, "timing");
    progress_end();
    now += 1000;
    progress_tick();
}

TEST(a_log_gets_an_occasional_plain_line_with_the_time_left) {
    int log = creat("log", 0600), usual = dup(STDERR_FILENO);
    assert_true(log >= 0 && usual >= 0 && dup2(log, STDERR_FILENO) >= 0);
    do_a_job();
    assert_true(usual >= 0 && dup2(usual, STDERR_FILENO) >= 0);

    Text lines = {0};
    Error error;
    assert_succeeds(read_file("log", &lines, &error), &error);
    assert_string_equal(text_string(&lines), "25% (2/3), 1:30:00 left: checking\n"
                                             "a  [2J note\n"
                                             "95% (3/3), 3:11 left: timing\n");
    text_free(&lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gets_an_occasional_plain_line_with_the_time_left)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
