#include "harness/npy.h"

#include "base/files.h"
#include "base/number.h"
#include "ops/dtype.h"

#include <inttypes.h>

static void add_header(Text *file, const Tensor *tensor) {
    static const char magic_and_version[8] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0};
    const gfxtune_view *view = &tensor->view;
    Text header = {0};
    text_printf(&header, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                dtype_info(tensor->dtype)->numpy);
    for (int axis = tensor->batched && view->extents[0] == 1; axis < view->rank; axis++)
        text_printf(&header, "%" PRId64 ",", view->extents[axis]);
    text_add(&header, ")}");
    // The data starts on a multiple of 64 bytes.
    int64_t before = sizeof magic_and_version + sizeof(uint16_t);
    uint16_t length = (uint16_t)(round_up(before + (int64_t)header.length + 1, 64) - before);
    text_add_bytes(file, magic_and_version, sizeof magic_and_version);
    text_add_bytes(file, &length, sizeof length);
    text_printf(file, "%-*s\n", length - 1, header.data);
    text_free(&header);
}

bool npy_write(const char *path, const Tensor *tensor, const char *arch, const void *data,
               Error *error) {
    const Dtype *type = dtype_info(tensor->dtype);
    bool is_integer = type->precision == 0, widened = (type->numpy[2] - '0') * 8 != type->bits;
    Text file = {0};
    add_header(&file, tensor);
    for (int64_t i = 0, count = view_count(&tensor->view); i < count; i++) {
        int64_t offset = view_offset(&tensor->view, i);
        double value = dtype_element(tensor->dtype, arch, data, offset);
        if (!widened)
            text_add_bytes(&file, (const char *)data + offset * type->bytes, (size_t)type->bytes);
        else if (is_integer)
            text_add_bytes(&file, &(int8_t){(int8_t)value}, sizeof(int8_t));
        else
            text_add_bytes(&file, &(float){(float)value}, sizeof(float));
    }
    bool ok = write_file(path, file.data, file.length, false, error);
    text_free(&file);
    return ok;
}
