// The simulator's own reading of matrix operands, apart from the kernels' conversions.
#include "workgroup.hpp"

namespace simulator {

template <class T> static T read_as(const void *array, int index) {
    T value;
    std::memcpy(&value, (const char *)array + index * sizeof(T), sizeof(T));
    return value;
}

struct F16 {
    static constexpr int bytes = 2;
    static double at(const void *array, int index) {
        return (double)read_as<_Float16>(array, index);
    }
};

struct Bf16 {
    static constexpr int bytes = 2;
    static double at(const void *array, int index) {
        return __builtin_bit_cast(float, (unsigned)read_as<unsigned short>(array, index) << 16);
    }
};

} // namespace simulator
