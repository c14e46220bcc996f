#include "base/progress.h"

#include "base/clock.h"
#include "base/quote.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 20 };
static const double redraw_seconds = 0.1, log_line_seconds = 20;

static struct {
    bool active, terminal, bar_shown;
    size_t items, item;
    double total_weight, done_weight, item_weight, item_share;
    double started_at, shown_at;
    char activity[256];
} progress;

static void erase_bar(void) {
    if (progress.bar_shown)
        fputs("\r\033[K", stderr);
    progress.bar_shown = false;
}

void note(const char *format, ...) {
    char line[2 * ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    Text clean = {0};
    quote_terminal(&clean, line, true);
    erase_bar();
    fprintf(stderr, "%s\n", text_string(&clean));
    text_free(&clean);
    progress.shown_at = progress.terminal ? 0 : clock_seconds();
}

void progress_begin(size_t items, double total_weight) {
    const char *terminal = getenv("TERM");
    progress.active = true;
    progress.terminal = isatty(STDERR_FILENO) && !(terminal && equal(terminal, "dumb"));
    progress.items = items;
    progress.item = 0;
    progress.total_weight = total_weight;
    progress.done_weight = progress.item_weight = progress.item_share = 0;
    progress.started_at = progress.shown_at = clock_seconds();
}

void progress_next(double weight) {
    progress.item++;
    progress.done_weight += progress.item_weight;
    progress.item_weight = weight;
    progress.item_share = 0;
}

void progress_skip(void) {
    progress.total_weight -= progress.item_weight;
    progress.item_weight = 0;
}

static void add_time_left(Text *line, double done, double elapsed) {
    if (done <= 0 || elapsed < 1) {
        text_add(line, "--:-- left");
        return;
    }
    long left = (long)(elapsed * (1 - done) / done + 0.5);
    if (left >= 3600)
        text_printf(line, "%ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    else
        text_printf(line, "%ld:%02ld left", left / 60, left % 60);
}

static void draw_bar(double done, const char *status) {
    struct winsize window = {0};
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    Text line = {0};
    text_add(&line, "[");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        text_add(&line, cell + 1 <= done * BAR_CELLS ? "#" : ".");
    text_add(&line, "] ");
    quote_terminal(&line, status, false);
    fprintf(stderr, "\r%.*s\033[K", width - 1, text_string(&line));
    text_free(&line);
    progress.bar_shown = true;
}

void progress_tick(void) {
    double now = clock_seconds();
    double pause = progress.terminal ? redraw_seconds : log_line_seconds;
    if (!progress.active || now - progress.shown_at < pause)
        return;
    double weight = progress.done_weight + progress.item_weight * progress.item_share;
    double done = progress.total_weight > weight ? weight / progress.total_weight : 1;
    Text status = {0};
    text_printf(&status, "%.0f%% (%zu/%zu), ", 100 * done, progress.item, progress.items);
    add_time_left(&status, done, now - progress.started_at);
    text_printf(&status, ": %s", progress.activity);
    if (progress.terminal)
        draw_bar(done, text_string(&status));
    else
        note("%s", text_string(&status));
    text_free(&status);
    progress.shown_at = now;
}

void progress_update(double share, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress.activity, sizeof progress.activity, format, arguments);
    va_end(arguments);
    if (share > progress.item_share)
        progress.item_share = share;
    progress_tick();
}

void progress_end(void) {
    erase_bar();
    progress.active = false;
}
