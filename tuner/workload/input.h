// A file or standard input as UTF-8, whole or a line at a time. A byte-order mark tells the
// encoding.
#ifndef GFXTUNE_WORKLOAD_INPUT_H
#define GFXTUNE_WORKLOAD_INPUT_H

#include "base/yaml_tree.h"

#include <iconv.h>
#include <stdint.h>

enum { LONGEST_LINE = 1 << 20 };

typedef struct {
    const char *name; // for messages
    Text text;        // after input_open, the head of the file: all of it, or LONGEST_LINE bytes
    bool ended;
    int64_t line;  // the number of the last line read
    bool overlong; // that line passed LONGEST_LINE, and reads as empty

    int file;
    bool decoding;
    iconv_t decoder;
    Text undecoded;
    size_t taken;
    char newline;
    bool mid_line;
} Input;

// "-" is standard input. Close the input whether or not this succeeds.
bool input_open(Input *input, const char *path, Error *error);
void input_close(Input *input);

// Extends `text` to the whole file.
bool input_read_all(Input *input, int most_mebibytes, Error *error);
// A small file of rules, such as an architecture. Free the zeroed tree whether or not this
// succeeds.
bool input_read_yaml(YamlTree *tree, const char *path, Error *error);
// `*line` may be edited, lasts until the next call, and is NULL at the end. Progress bars redraw
// with carriage returns, so these split a line into several of the same number.
bool input_read_line(Input *input, char **line, Error *error);

// What follows the last line read: the rest of the file, or at least its next 4 KiB.
const char *input_peek(const Input *input);

// Patterns that tell a format from the head of a file. The first leads past blank lines, comments
// and YAML's document markers. The second is `key:`, quoted or not, where YAML or JSON has keys.
#define AT_FIRST_CONTENT "^(?:\\s*+(?:[#%]|---)[^\r\n]*+)*+\\s*+"
#define KEY(names) "(?:^|[\r\n{,-])[ \t\"']*+(?:" names ")[ \"']*:"

#endif
