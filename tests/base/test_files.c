// Files and child processes, in the test's own empty folder.
#include "tests/support/unit.h"

#include "base/files.h"
#include "base/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static Error error;

static bool write_text(const char *path, const char *text) {
    return write_file(path, text, strlen(text), true, &error);
}

static void expect_content(const char *path, const char *expected) {
    Text content = {0};
    assert_succeeds(read_file(path, &content, &error), &error);
    assert_string_equal(text_string(&content), expected);
    text_free(&content);
}

TEST(a_replaced_file_keeps_its_links_and_permissions) {
    struct stat status = {0};
    assert_true(write_text("target", "old") && chmod("target", 0660) == 0);
    assert_true(symlink("target", "link") == 0 && write_text("link", "new"));
    expect_content("target", "new");
    assert_true(same_file("link", "target") && stat("target", &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0660);
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else) {
    struct rlimit usual;
    assert_true(make_folders("full/disk", &error) && write_text("full/disk/table", "old"));
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool written = write_text("full/disk/table", "much too long");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_int_equal(error.status, EXIT_MACHINE);
    expect_content("full/disk/table", "old");
    Strings paths = {0};
    assert_true(list_folder("full/disk", "", &paths, &error));
    assert_int_equal(paths.count, 1);
    strings_free(&paths);
}

TEST(a_pipe_is_written_in_place) {
    char received[8] = {0};
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_true(reader >= 0 && write_text("pipe", "table") && read(reader, received, 7) == 5 &&
                close(reader) == 0);
    assert_string_equal(received, "table");
}

TEST(a_bad_path_is_the_users_mistake) {
    Text content = {0};
    assert_refused(read_file("absent", &content, &error), &error, "absent: No such file");
    assert_refused(read_file(".", &content, &error), &error, "Is a directory");
    assert_refused(write_text("absent/file", ""), &error, "absent/file: No such file");
    assert_refused(write_text(".", ""), &error, "Is a directory");
}

TEST(a_listing_is_sorted_and_skips_hidden_files) {
    assert_true(make_folders("k", &error) && write_text("k/b.yaml", "") &&
                write_text("k/a.yaml", "") && write_text("k/._a.yaml", "") &&
                write_text("k/a.yaml~", ""));
    Strings paths = {0};
    assert_true(list_folder("k", ".yaml", &paths, &error));
    assert_int_equal(paths.count, 2);
    assert_string_equal(paths.items[0], "k/a.yaml");
    strings_free(&paths);
}

TEST(a_program_gives_its_output_and_how_it_ended) {
    Text output = {0};
    int status = 0;
    const char *const command[] = {"sh", "-c", "echo \"$0\"; echo b >&2; exit 7", "$(a) *", NULL};
    assert_succeeds(run_program(command, &output, &status, &error), &error);
    assert_string_equal(output.data, "$(a) *\nb\n");
    assert_int_equal(status, 7);
    assert_true(
        run_program((const char *[]){"sh", "-c", "kill -9 $$", NULL}, &output, &status, &error));
    assert_int_equal(status, 128 + SIGKILL);
    assert_false(run_program((const char *[]){"no-such-program", NULL}, &output, &status, &error));
    assert_contains(error.text, "cannot run no-such-program");
    text_free(&output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_file_keeps_its_links_and_permissions),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(a_pipe_is_written_in_place),
        cmocka_unit_test(a_bad_path_is_the_users_mistake),
        cmocka_unit_test(a_listing_is_sorted_and_skips_hidden_files),
        cmocka_unit_test(a_program_gives_its_output_and_how_it_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
