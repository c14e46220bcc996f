#include "hopper.h"
#include "hopper_copies.h"
#include "instructions.h"
#include "machine.h"
#include "workgroup.h"

#include <gfxtune/words.h>
#include <stdint.h>
#include <string.h>

enum { DEPTH_BYTES = 32, LINE_BYTES = 128 };

static unsigned element_bytes(const WarpGroupProduct *product) {
    return product->dtype == GFXTUNE_I8 || product->dtype == GFXTUNE_F8 ? 1 : 2;
}

// A descriptor has its distances in units of 16 bytes.
static unsigned field(unsigned long long descriptor, int shift) {
    return (unsigned)(descriptor >> shift & 0x3fff) * 16;
}

// A line's bytes as last seen, and their values: 32 threads read each line.
typedef struct {
    int dtype;
    char bytes[DEPTH_BYTES];
    double values[DEPTH_BYTES];
} Line;

static const double *decoded(Line *line, int dtype, const char *bytes, unsigned count) {
    if (line->dtype != dtype || memcmp(line->bytes, bytes, DEPTH_BYTES) != 0) {
        line->dtype = dtype;
        memcpy(line->bytes, bytes, DEPTH_BYTES);
        for (unsigned k = 0; k < count; k++)
            line->values[k] = element_at(dtype, bytes, (int)k);
    }
    return line->values;
}

// A row of the left factor, or a column of the right one.
static const double *read_line(const WarpGroupProduct *product, int side, unsigned index) {
    enum { STEPS = 61, LONGEST_SIDE = 256 };
    static Line lines[2][STEPS][LONGEST_SIDE];
    unsigned long long descriptor = product->descriptors[side];
    unsigned start = field(descriptor, 0), next_atom = field(descriptor, 16),
             next_eight = field(descriptor, 32), size = element_bytes(product);
    unsigned piece = product->k_major[side] ? DEPTH_BYTES / 2 : size;
    char bytes[DEPTH_BYTES];
    for (unsigned done = 0; done < DEPTH_BYTES; done += piece) {
        unsigned line = product->k_major[side] ? index : done / size,
                 along = product->k_major[side] ? done : index * size;
        unsigned offset = start + line / 8 * next_eight + line % 8 * LINE_BYTES +
                          along / LINE_BYTES * next_atom + along % LINE_BYTES;
        const char *from = shared_bytes_of(simulated.rank, swizzled(offset, LINE_BYTES), piece);
        if (product->k_major[side])
            memcpy(bytes + done, from, DEPTH_BYTES / 2);
        else
            memcpy(bytes + done, from, sizeof(uint16_t));
    }
    return decoded(&lines[side][start / DEPTH_BYTES % STEPS][index], product->dtype, bytes,
                   DEPTH_BYTES / size);
}

static void multiply(const void *data) {
    const WarpGroupProduct *product = data;
    unsigned lane = simulated.lane, row = simulated.thread.x / 32 % 4 * 16 + lane / 4;
    static Line in_registers[2];
    const double *left[2];
    for (unsigned half = 0; half < 2; half++)
        left[half] = product->left_in_registers
                         ? decoded(&in_registers[half], product->dtype,
                                   (const char *)product->left_rows[half], DEPTH_BYTES / 2)
                         : read_line(product, 0, row + 8 * half);
    if (!product->keeps)
        memset(product->sums, 0, (size_t)product->columns / 2 * sizeof(float));
    for (int i = 0; i < product->columns / 4; i++) {
        const double *right = read_line(product, 1, (unsigned)(i / 2 * 8 + i % 2) + lane % 4 * 2);
        double sums[2][2] = {{0}}; // for each half, of even and of odd positions
        for (unsigned k = 0; k < DEPTH_BYTES / element_bytes(product); k += 2) {
            for (int half = 0; half < 2; half++) {
                sums[half][0] += left[half][k] * right[k];
                sums[half][1] += left[half][k + 1] * right[k + 1];
            }
        }
        for (int half = 0; half < 2; half++)
            add_to_sum(product->dtype, product->sums, i / 2 * 4 + half * 2 + i % 2,
                       sums[half][0] + sums[half][1]);
    }
}

void simulate_start_product(const WarpGroupProduct *product) {
    simulate_require(!product->left_in_registers || element_bytes(product) == 2,
                     "only a 16-bit factor in registers is modelled");
    for (int side = product->left_in_registers; side < 2; side++) {
        simulate_require(product->descriptors[side] >> 62 == 1,
                         "only the swizzle of 128 bytes is modelled");
        simulate_require(product->k_major[side] || element_bytes(product) == 2,
                         "an 8-bit factor must be k-major");
    }
    queue_add(thread_queue(PRODUCTS), multiply, product, sizeof *product);
}

void simulate_close_products(void) {
    thread_queue(PRODUCTS)->closed_groups++;
}

void simulate_await_products(unsigned pending) {
    queue_await(thread_queue(PRODUCTS), pending);
    simulate_wave(simulate_require_uniform, NULL);
}
