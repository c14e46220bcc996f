// The options of a command, as it is logged, written in a script, or pasted into other text.
#include "workload/logs/log.h"

#include <ctype.h>

static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] && !strchr(". \t\r\n>0123456789", word[1]);
}

void record_add_flags(Record *record, char *text) {
    Pair *awaiting = NULL;
    char *rest = NULL;
    // Its own quotes go first.
    pattern_replace("(?<![^\\s=])([\"'])(.*?)\\1|\\\\ ", text, "$2 ");
    text[strcspn(text, COMMAND_ENDS)] = '\0';
    for (char *word = strtok_r(text, " \t", &rest);
         word && !strchr("#>", word[0]) && !starts_with(word, "2>");
         word = strtok_r(NULL, " \t", &rest)) {
        if (is_flag(word)) {
            const char *name = strsep(&word, "=");
            record_add_pair(record, name + 1 + (name[1] == '-'), word ? word : "");
            awaiting = word ? NULL : &record->pairs[record->pair_count - 1];
        } else if (awaiting) {
            awaiting->value = word;
            awaiting = NULL;
        } else {
            record_refuse(record, "'%.200s' is neither an option nor its value", word);
        }
    }
    if (record->pair_count == 0)
        record_refuse(record, "the command has no options; was the line cut short?");
}

void record_check_end(Record *record, const char *ending) {
    int length = ending ? (int)strcspn(ending, " ") : 0;
    if (ending && !record_find(record, ending))
        record_refuse(record, "the logged command lacks %s%.*s; was the line cut short?",
                      length > 1 ? "--" : "-", length, ending);
    if (!ending && record->interrupted)
        record_refuse(record, "another command starts within it; were lines mixed?");
}

// How many options a line has, or 0 if it has anything but options and their values. Its first
// word may be the end of an option.
static int count_flags(const char *line) {
    int flags = 0;
    for (int values = -1; !strchr("\r\n|#>;&\\", *line); line += strspn(line, " \t")) {
        flags += is_flag(line) && isalpha((unsigned char)line[1 + (line[1] == '-')]);
        values = is_flag(line) ? 0 : values + 1;
        if (values > 1)
            return 0;
        line += strcspn(line, " \t\r\n");
    }
    return flags;
}

// A page wraps between words and a terminal within them. Where this guesses wrong, an unknown
// option or a stray word results, and the record is malformed.
const char *command_joint(const char *text, const char *next) {
    const char *first = next + strspn(next, " \t"), *last = strrchr(text, ' ');
    last = last ? last + 1 : text;
    int flags = count_flags(first);
    if (!flags)
        return NULL;
    if (equal(last, "-") || equal(last, "--"))
        return "";
    if (is_flag(first))
        return " ";
    if (is_flag(last) && (flags > 1 || isdigit((unsigned char)*first)))
        return is_flag(skip_word(first)) ? " " : "";
    char word[64];
    snprintf(word, sizeof word, "%.30s%.*s", last, (int)strcspn(first, " \t\r\n"), first);
    return first == next && (!word[strspn(word, "-.0123456789")] || type_name(word)) ? "" : NULL;
}
