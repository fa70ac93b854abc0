// Annotations for code that g++ compiles for the CPU and nvcc for the GPU.
#pragma once

#ifdef __CUDACC__
/// Marks a function that is compiled for both the CPU and a GPU. Without nvcc it is `inline`.
#define CUMATRIX_HOST_DEVICE __host__ __device__ __forceinline__
#define CUMATRIX_ALWAYS_INLINED CUMATRIX_HOST_DEVICE
#define CUMATRIX_SELDOM_CALLED __host__ __device__ __noinline__ inline
#else
#define CUMATRIX_HOST_DEVICE inline
#define CUMATRIX_ALWAYS_INLINED [[gnu::always_inline]] inline
#define CUMATRIX_SELDOM_CALLED inline
#endif

#if defined(__CUDA_ARCH__)
#define CUMATRIX_UNROLL _Pragma("unroll")
#define CUMATRIX_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define CUMATRIX_UNROLL
#define CUMATRIX_NO_UNROLL
#else
#define CUMATRIX_UNROLL _Pragma("GCC unroll 16")
#define CUMATRIX_NO_UNROLL
#endif

// Lets a function for both devices call one that exists on only one.
#ifdef __CUDACC__
#define CUMATRIX_CALLS_ONE_DEVICE _Pragma("nv_exec_check_disable")
#else
#define CUMATRIX_CALLS_ONE_DEVICE
#endif
