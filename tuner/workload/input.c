#include "workload/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, PEEKED_BYTES = 4096 };

static void drop_front(Text *text, size_t count) {
    text->length -= count;
    memmove(text->data, text->data + count, text->length + 1);
}

static bool decode(Input *input, Error *error) {
    char *from = input->undecoded.data;
    size_t left = input->undecoded.length;
    int cause = E2BIG;
    while (left && cause == E2BIG) {
        char block[BLOCK_BYTES], *to = block;
        size_t room = sizeof block;
        cause = iconv(input->decoder, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        text_add_bytes(&input->text, block, sizeof block - room);
    }
    drop_front(&input->undecoded, input->undecoded.length - left);
    if (cause == EILSEQ || (left && input->ended))
        return fail(error, EXIT_USAGE,
                    "%s: not the UTF-16 or UTF-32 that its byte-order mark promises; was it cut "
                    "short, or was other text appended?",
                    input->name);
    return true;
}

static bool read_block(Input *input, Error *error) {
    char block[BLOCK_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(input->file, block, sizeof block));
    if (count < 0)
        return fail(error, EXIT_USAGE, "cannot read %s: %s", input->name, strerror(errno));
    input->ended = count == 0;
    text_add_bytes(input->decoding ? &input->undecoded : &input->text, block, (size_t)count);
    return !input->decoding || decode(input, error);
}

static bool read_past(Input *input, size_t length, Error *error) {
    while (!input->ended && input->text.length <= length)
        if (!read_block(input, error))
            return false;
    return true;
}

// iconv takes the byte order from the mark, and drops it.
static bool obey_mark(Input *input, Error *error) {
    const char *head = input->text.data;
    bool is_32 = input->text.length >= 4 &&
                 (!memcmp(head, "\xff\xfe\0\0", 4) || !memcmp(head, "\0\0\xfe\xff", 4));
    if (!is_32 && !starts_with(head, "\xff\xfe") && !starts_with(head, "\xfe\xff")) {
        drop_front(&input->text, starts_with(head, "\xef\xbb\xbf") ? 3 : 0);
        return true;
    }
    const char *encoding = is_32 ? "UTF-32" : "UTF-16";
    input->decoder = iconv_open("UTF-8", encoding);
    input->decoding = (intptr_t)input->decoder != -1;
    if (!input->decoding)
        return fail(error, EXIT_MACHINE, "%s: this system cannot decode %s", input->name, encoding);
    input->undecoded = input->text;
    input->text = (Text){0};
    return decode(input, error);
}

bool input_open(Input *input, const char *path, Error *error) {
    bool standard = equal(path, "-");
    *input = (Input){.name = standard ? "stdin" : path,
                     .file = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)};
    if (input->file < 0)
        return fail(error, EXIT_USAGE, "cannot read %s: %s", input->name, strerror(errno));
    if (!read_past(input, 4, error) || !obey_mark(input, error) ||
        !read_past(input, LONGEST_LINE, error))
        return false;
    bool only_returns = memchr(input->text.data, '\r', input->text.length) &&
                        !memchr(input->text.data, '\n', input->text.length);
    input->newline = only_returns ? '\r' : '\n';
    return true;
}

void input_close(Input *input) {
    if (input->file >= 0)
        close(input->file);
    if (input->decoding)
        iconv_close(input->decoder);
    text_free(&input->text);
    text_free(&input->undecoded);
}

bool input_read_all(Input *input, int most_mebibytes, Error *error) {
    size_t most = (size_t)most_mebibytes << 20;
    struct stat file;
    bool too_large = fstat(input->file, &file) == 0 && (size_t)file.st_size > most;
    return (too_large || read_past(input, most, error)) &&
           (input->ended ||
            fail(error, EXIT_USAGE, "%s: a file of this kind may have %d MiB at most", input->name,
                 most_mebibytes));
}

bool input_read_yaml(YamlTree *tree, const char *path, Error *error) {
    Input input;
    bool ok = input_open(&input, path, error) && input_read_all(&input, 1, error) &&
              yaml_tree_parse(tree, path, &input.text, error);
    input_close(&input);
    return ok;
}

// Crashes leave runs of NUL in logs; they become spaces.
static size_t find_line_end(Text *text, size_t at) {
    while ((at += strcspn(text->data + at, "\r\n")) < text->length && !text->data[at])
        while (at < text->length && !text->data[at])
            text->data[at++] = ' ';
    return at;
}

// Reads on until the line's end, and what input_peek gives, are in the text.
static bool reach_line_end(Input *input, size_t *end, Error *error) {
    Text *text = &input->text;
    input->overlong = false;
    while ((*end = find_line_end(text, *end)) + PEEKED_BYTES >= text->length && !input->ended) {
        input->overlong |= *end - input->taken > LONGEST_LINE;
        size_t dropped = input->overlong ? *end : input->taken;
        drop_front(text, dropped);
        *end -= dropped;
        input->taken = 0;
        if (!read_block(input, error))
            return false;
    }
    return true;
}

bool input_read_line(Input *input, char **line, Error *error) {
    size_t end = input->taken;
    *line = NULL;
    if (!reach_line_end(input, &end, error))
        return false;
    if (input->taken == input->text.length && !input->overlong)
        return true;
    char *data = input->text.data;
    bool is_crlf = starts_with(data + end, "\r\n");
    *line = data + (input->overlong ? end : input->taken);
    input->line += !input->mid_line;
    input->mid_line = !is_crlf && data[end] != input->newline;
    input->taken = end + (data[end] != '\0') + is_crlf;
    data[end] = '\0';
    return true;
}

const char *input_peek(const Input *input) {
    return input->text.data + input->taken;
}
