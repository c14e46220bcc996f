// Explains a crash inside a library that gives no message of its own.
#ifndef GFXTUNE_BACKEND_CRASH_NOTE_H
#define GFXTUNE_BACKEND_CRASH_NOTE_H

// Until crash_note_end, a crash writes `line` to standard error before it ends the process.
void crash_note_begin(const char *line);
void crash_note_end(void);

#endif
