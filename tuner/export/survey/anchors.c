// Chooses the tuned problems that a chooser learns from: all, or of very many the most widely
// spread.
#include "base/memory.h"
#include "export/survey/signature.h"
#include "export/survey/survey.h"

#include <stdlib.h>
#include <string.h>

// Of each variant. It bounds the size of a header, the time of a lookup and the memory of an
// export.
enum { MOST_ANCHORS = 320 };

typedef struct {
    Tuned *tuned;
    int16_t place[GFXTUNE_FEATURES];
    int32_t gap; // to the nearest anchor so far
} Point;

// Each anchor is the point that is farthest from those before it.
static void spread_anchors(Point *points, size_t count) {
    for (size_t kept = 0; kept < count && kept < MOST_ANCHORS; kept++) {
        Point anchor = points[kept];
        anchor.tuned->is_anchor = true;
        size_t farthest = kept + 1;
        for (size_t i = farthest; i < count; i++) {
            int32_t gap = gfxtune_distance(points[i].place, anchor.place);
            points[i].gap = gap < points[i].gap ? gap : points[i].gap;
            farthest = points[i].gap > points[farthest].gap ? i : farthest;
        }
        if (farthest < count) {
            Point next = points[farthest];
            points[farthest] = points[kept + 1];
            points[kept + 1] = next;
        }
    }
}

static int compare_variants(const Tuned *a, const Tuned *b) {
    if (a->problem.op != b->problem.op)
        return strcmp(a->problem.op->name, b->problem.op->name);
    return (a->signature > b->signature) - (a->signature < b->signature);
}

static int compare_points(const void *left, const void *right) {
    const Tuned *a = ((const Point *)left)->tuned, *b = ((const Point *)right)->tuned;
    int order = compare_variants(a, b);
    return order ? order : (a > b) - (a < b);
}

void survey_mark_anchors(Survey *survey) {
    size_t count = survey->problem_count;
    Point *points = allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        int64_t work[GFXTUNE_FEATURES];
        points[i] = (Point){&survey->problems[i], .gap = INT32_MAX};
        problem_work(&survey->problems[i].problem, work);
        gfxtune_place(work, points[i].place);
    }
    qsort(points, count, sizeof *points, compare_points);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_variants(points[first].tuned, points[end].tuned) == 0)
            end++;
        spread_anchors(points + first, end - first);
    }
    free(points);
}
