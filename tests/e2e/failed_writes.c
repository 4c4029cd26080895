// A write that fails ends with status 2 and a message, and leaves no temporary or half-written
// file.
#include "common/files.h"
#include "tests/support/run.h"

// Runs a script in `folder`. In it, `peaklab` is the program under test.
static struct run run_script(const char *folder, const char *script) {
    const char *whole = format("peaklab() { \"$0\" \"$@\"; }\n%s", script);
    return run_program(folder, NULL, (const char *[]){"bash", "-c", whole, peaklab_path(), NULL});
}

static const char *listing_of(const char *folder) {
    return run_program(folder, NULL, (const char *[]){"find", ".", "-type", "f", NULL}).out;
}

TEST(json_that_does_not_fit_leaves_the_older_file_as_it_was) {
    const char *folder = new_folder(), *path = write_file(folder, "labs.json", "older");
    check_refused(run_script(folder, "ulimit -f 1; peaklab list --json labs.json"),
                  "cannot write labs.json: File too large");
    CHECK_TEXT(read_file(path), "older");
    CHECK_TEXT(listing_of(folder), "./labs.json\n");
}

TEST(json_goes_through_a_link_or_into_a_pipe) {
    const char *folder = new_folder(), *path = write_file(folder, "real.json", "older");
    CHECK_INT(run_script(folder, "ln -s real.json link && peaklab list --json link").status, 0);
    CHECK_CONTAINS(read_file(path), "05-bandwidth");
    CHECK_CONTAINS(run_script(folder, "peaklab list --json /dev/stderr").err, "05-bandwidth");
}

TEST(a_report_that_stdout_cannot_take_is_a_failure) {
    check_refused(run_script(NULL, "peaklab list >/dev/full"),
                  "cannot write to stdout: No space left on device");
    check_refused(run_script(new_folder(), "ulimit -f 0; peaklab --help >help.txt"),
                  "cannot write to stdout");
}

TEST(a_zip_that_does_not_fit_is_not_left_behind) {
    const char *folder = new_folder();
    check_refused(
        run_script(folder, "ulimit -f 200; peaklab package gradescope --labs 05 --out a.zip"),
        "cannot write a.zip");
    CHECK_TEXT(listing_of(folder), "");
}
