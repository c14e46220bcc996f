// The part of HIP's kernel language that hiprtc has built in, for clang without ROCm's headers.
#ifndef GFXTUNE_BARE_CLANG_H
#define GFXTUNE_BARE_CLANG_H

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

struct gfxtune_dim3 {
    unsigned x, y, z;
};

#define GFXTUNE_DIM3(name)                                                                         \
    (gfxtune_dim3{__builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(),                    \
                  __builtin_amdgcn_##name##_z()})
#define threadIdx GFXTUNE_DIM3(workitem_id)
#define blockIdx GFXTUNE_DIM3(workgroup_id)
#define blockDim GFXTUNE_DIM3(workgroup_size)
#define gridDim                                                                                    \
    (gfxtune_dim3{GFXTUNE_DIM3(grid_size).x / blockDim.x, GFXTUNE_DIM3(grid_size).y / blockDim.y,  \
                  GFXTUNE_DIM3(grid_size).z / blockDim.z})

__device__ __forceinline__ void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#endif
