#include "hopper.h"
#include "hopper_copies.h"
#include "instructions.h"
#include "machine.h"
#include "workgroup.h"

#include <gfxtune/words.h>
#include <string.h>

enum { DEPTH_BYTES = 32, LINE_BYTES = 128 };

static unsigned element_bytes(const WarpGroupProduct *product) {
    return product->dtype == GFXTUNE_I8 || product->dtype == GFXTUNE_F8 ? 1 : 2;
}

// A descriptor has its distances in units of 16 bytes.
static unsigned field(unsigned long long descriptor, int shift) {
    return (unsigned)(descriptor >> shift & 0x3fff) * 16;
}

// A row of the left factor, or a column of the right one.
static void read_line(const WarpGroupProduct *product, int side, unsigned index, double *values) {
    unsigned long long descriptor = product->descriptors[side];
    unsigned start = field(descriptor, 0), next_atom = field(descriptor, 16),
             next_eight = field(descriptor, 32), bytes = element_bytes(product);
    for (unsigned k = 0; k < DEPTH_BYTES / bytes; k++) {
        unsigned line = product->k_major[side] ? index : k,
                 along = (product->k_major[side] ? k : index) * bytes;
        unsigned offset = start + line / 8 * next_eight + line % 8 * LINE_BYTES +
                          along / LINE_BYTES * next_atom + along % LINE_BYTES;
        values[k] =
            element_at(product->dtype,
                       shared_bytes_of(simulated.rank, swizzled(offset, LINE_BYTES), bytes), 0);
    }
}

static void multiply(const void *data) {
    const WarpGroupProduct *product = data;
    unsigned lane = simulated.lane, row = simulated.thread.x / 32 % 4 * 16 + lane / 4;
    double left[2][DEPTH_BYTES], right[DEPTH_BYTES];
    for (unsigned half = 0; half < 2; half++) {
        if (!product->left_in_registers)
            read_line(product, 0, row + 8 * half, left[half]);
        for (int k = 0; product->left_in_registers && k < DEPTH_BYTES / 2; k++)
            left[half][k] = element_at(product->dtype, product->left_rows[half], k);
    }
    if (!product->keeps)
        memset(product->sums, 0, (size_t)product->columns / 2 * sizeof(float));
    for (int i = 0; i < product->columns / 4; i++) {
        read_line(product, 1, (unsigned)(i / 2 * 8 + i % 2) + lane % 4 * 2, right);
        for (int half = 0; half < 2; half++) {
            double sum = 0;
            for (unsigned k = 0; k < DEPTH_BYTES / element_bytes(product); k++)
                sum += left[half][k] * right[k];
            add_to_sum(product->dtype, product->sums, i / 2 * 4 + half * 2 + i % 2, sum);
        }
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
