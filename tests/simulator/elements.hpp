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

template <class T> struct Plain {
    static constexpr int bytes = sizeof(T);
    static double at(const void *array, int index) {
        return read_as<T>(array, index);
    }
};

typedef Plain<double> F64;
typedef Plain<float> F32;
typedef Plain<signed char> I8;

struct F8 {
    static constexpr int bytes = 1, bias = SIMULATED_F8_BIAS;
    static double at(const void *array, int index) {
        int bits = read_as<unsigned char>(array, index), exponent = bits >> 3 & 15;
        if (bias == 8 ? bits == 0x80 : bits % 0x80 == 0x7f)
            return __builtin_nan("");
        double size =
            __builtin_ldexp(bits % 8 + (exponent ? 8 : 0), (exponent ? exponent : 1) - bias - 3);
        return bits & 0x80 ? -size : size;
    }
};

} // namespace simulator
