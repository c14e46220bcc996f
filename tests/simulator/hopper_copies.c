#include "hopper_copies.h"

#include "hopper.h"
#include "hopper_barriers.h"
#include "machine.h"
#include "workgroup.h"

#include <string.h>

enum { PIECE = 16 };

typedef struct {
    char *memory;
    TensorMapShape shape;
} Map;
_Static_assert(sizeof(Map) <= TENSOR_MAP_BYTES, "a map must fit the kernel's argument");

typedef struct {
    Map map;
    int corner[TENSOR_MAP_RANK];
    unsigned shared, barrier;
    int layer, image, tap[WINDOW_AXES];
} Box;

// Of an image. One that has no layers counts as a single layer.
static int64_t extent_of(const TensorMapShape *shape, int axis) {
    if (axis < 2)
        return shape->extents[axis + 1];
    return shape->layers ? shape->layers : 1;
}

bool encode_simulated_map(void *map, void *memory, const TensorMapShape *shape, Error *error) {
    if ((uintptr_t)memory % PIECE || shape->stride_bytes[0] % PIECE ||
        shape->stride_bytes[1] % PIECE)
        return fail(error, EXIT_FOUND, "a tensor map is misaligned");
    if (shape->box[0] * shape->element_bytes != shape->swizzle_bytes)
        return fail(error, EXIT_FOUND, "only boxes as wide as their swizzle are modelled");
    for (int axis = 0; shape->images && axis < WINDOW_AXES; axis++)
        if (extent_of(shape, axis) + shape->last[axis] <= shape->first[axis])
            return fail(error, EXIT_FOUND, "a tensor map has room for no window");
    memcpy(map, &(Map){memory, *shape}, sizeof(Map));
    return true;
}

static Box box_of(const void *map, const int corner[3], unsigned shared) {
    Box box = {*(const Map *)map, {corner[0], corner[1], corner[2]}, shared, 0};
    simulate_require(box.map.memory != NULL, "a tensor map is used that was not encoded");
    simulate_require(shared % 128 == 0 && corner[0] * box.map.shape.element_bytes % PIECE == 0,
                     "a box is misaligned");
    simulate_require(corner[0] >= 0 && corner[1] >= box.map.shape.first[0] &&
                         corner[2] >= box.map.shape.first[1],
                     "a box before its tensor's start is not modelled");
    return box;
}

static unsigned bytes_of(const Box *box) {
    return (unsigned)(box->map.shape.swizzle_bytes * box->map.shape.box[1] * box->map.shape.box[2]);
}

// Windows go along a row, then down an image, then through its layers, then on to the next image.
static void step_window(const TensorMapShape *shape, int64_t *pixel, int64_t *image) {
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        pixel[axis] += shape->steps[axis];
        if (pixel[axis] < extent_of(shape, axis) + shape->last[axis])
            return;
        pixel[axis] = shape->first[axis];
    }
    ++*image;
}

// NULL if it lies outside the tensor.
static char *line_at(const Box *box, const int64_t *pixel, int64_t image) {
    const TensorMapShape *shape = &box->map.shape;
    int64_t column = pixel[0] + box->tap[0], row = pixel[1] + box->tap[1],
            layer = pixel[2] + box->tap[2];
    if (column < 0 || column >= shape->extents[1] || row < 0 || row >= shape->extents[2] ||
        layer < 0 || layer >= extent_of(shape, 2) || (shape->images && image >= shape->images))
        return NULL;
    return box->map.memory + column * shape->stride_bytes[0] +
           ((image * extent_of(shape, 2) + layer) * shape->extents[2] + row) *
               shape->stride_bytes[1];
}

// What lies outside the tensor is loaded as zeros, and is not stored.
static void move_line(const Box *box, unsigned shared, char *global, bool loads) {
    const TensorMapShape *shape = &box->map.shape;
    unsigned width = (unsigned)shape->swizzle_bytes;
    for (unsigned offset = 0; offset < width; offset += PIECE) {
        char *piece = simulate_shared(swizzled(shared + offset, width), PIECE);
        int64_t along = box->corner[0] * shape->element_bytes + offset,
                left = shape->extents[0] * shape->element_bytes - along;
        if (loads)
            memset(piece, 0, PIECE);
        if (global && left > 0)
            memcpy(loads ? piece : global + along, loads ? global + along : piece,
                   left < PIECE ? (size_t)left : PIECE);
    }
}

static void move_box(const Box *box, bool loads) {
    const TensorMapShape *shape = &box->map.shape;
    int64_t pixel[] = {box->corner[1], box->corner[2], box->layer}, image = box->image;
    for (unsigned offset = 0; offset < bytes_of(box); offset += (unsigned)shape->swizzle_bytes) {
        move_line(box, box->shared + offset, line_at(box, pixel, image), loads);
        if (shape->images)
            step_window(shape, pixel, &image);
        else if (++pixel[0] == box->corner[1] + shape->box[1])
            pixel[0] = box->corner[1], pixel[1]++;
    }
}

static void land(const void *data) {
    const Box *box = data;
    move_box(box, true);
    count_bytes(box->barrier, (int)bytes_of(box));
}

static void start_load(Box box, unsigned barrier) {
    box.barrier = barrier;
    memset(simulate_shared(box.shared, bytes_of(&box)), NAN_BYTE, bytes_of(&box));
    queue_add(cluster_queue(), land, &box, sizeof box);
}

void simulate_load_box(unsigned to, const void *map, const int corner[3], unsigned barrier) {
    Box box = box_of(map, corner, to);
    simulate_require(!box.map.shape.images, "a box is loaded through a map of windows");
    start_load(box, barrier);
}

void simulate_load_windows(unsigned to, const void *map, int axes, const int corner[5],
                           const int tap[3], unsigned barrier) {
    Box box = box_of(map, corner, to);
    const TensorMapShape *shape = &box.map.shape;
    simulate_require(shape->images > 0, "windows are loaded through a map of boxes");
    simulate_require(axes == (shape->layers ? 3 : 2), "windows have other axes than their map");
    for (int axis = 0; axis < axes; axis++) {
        simulate_require(corner[1 + axis] >= shape->first[axis] &&
                             corner[1 + axis] < extent_of(shape, axis) + shape->last[axis],
                         "a window starts outside its map's corners");
        simulate_require(tap[axis] >= 0 && tap[axis] < 1 << 16 / axes,
                         "a tap's offset does not fit the instruction");
    }
    box.layer = corner[3];
    box.image = corner[4];
    memcpy(box.tap, tap, sizeof box.tap);
    start_load(box, barrier);
}

static void store(const void *box) {
    move_box(box, false);
}

void simulate_store_box(const void *map, const int corner[3], unsigned from) {
    Box box = box_of(map, corner, from);
    queue_add(thread_queue(STORES), store, &box, sizeof box);
    thread_queue(STORES)->closed_groups++;
}

void simulate_await_stores(unsigned pending) {
    queue_await(thread_queue(STORES), pending);
}
