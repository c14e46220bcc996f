// The number of each word that a field can hold. Exported tables carry them, so none may change.
#ifndef GFXTUNE_WORDS_H
#define GFXTUNE_WORDS_H

#include <gfxtune/types.h>

#define GFXTUNE_RRR 16
#define GFXTUNE_RRC 17
#define GFXTUNE_RCR 18
#define GFXTUNE_RCC 19
#define GFXTUNE_CRR 20
#define GFXTUNE_CRC 21
#define GFXTUNE_CCR 22
#define GFXTUNE_CCC 23
#define GFXTUNE_NHWC 24
#define GFXTUNE_NCHW 25

#define GFXTUNE_FWD 32
#define GFXTUNE_BWD_DATA 33
#define GFXTUNE_BWD_WEIGHT 34

#define GFXTUNE_MAX 40
#define GFXTUNE_AVG 41

#define GFXTUNE_SHAPE_SCALAR 48
#define GFXTUNE_SHAPE_M 49
#define GFXTUNE_SHAPE_N 50
#define GFXTUNE_SHAPE_MN 51
#define GFXTUNE_SHAPE_NM 52
#define GFXTUNE_SHAPE_GROUP 53

#define GFXTUNE_MK 56
#define GFXTUNE_KM 57

#define GFXTUNE_NONE 60
#define GFXTUNE_AITER 61
#define GFXTUNE_GFXTUNE 62

#define GFXTUNE_SORTED 64
#define GFXTUNE_TOKEN 65
#define GFXTUNE_PAIR 66

#define GFXTUNE_HALVES 68
#define GFXTUNE_INTERLEAVED 69

#define GFXTUNE_BEFORE_GATE 72
#define GFXTUNE_LAST 73

#endif
