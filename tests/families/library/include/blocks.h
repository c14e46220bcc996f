// A small library that knows nothing of gfxtune, with its block sizes written in.
#ifndef BLOCKS_H
#define BLOCKS_H

#define DEPTH 1000 /* of a panel */

void scale_row(float *row, long length, float factor);

#endif
