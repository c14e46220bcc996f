#include <hip/hip_runtime.h>

__device__ float blend(float sum, float alpha, float old, float beta) {
    return alpha * sum + beta * old;
}
