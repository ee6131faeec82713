// Lets one source compile as C for the cpu, under hipRTC and under NVRTC. Kernels include it as
// <perfsweep/portable.h>. It uses no header, because the run-time compilers have hardly any.
#ifndef PERFSWEEP_PORTABLE_H
#define PERFSWEEP_PORTABLE_H

#if defined(__CUDACC__) || defined(__HIP__)
#define PS_GPU 1
#define PS_KERNEL extern "C" __global__ void
#define PS_INLINE static __device__ inline
#define PS_THREAD (blockIdx.x * (ps_u64)blockDim.x + threadIdx.x)
#define PS_THREADS (gridDim.x * (ps_u64)blockDim.x)
#else
#define PS_GPU 0
#ifdef __cplusplus
#define PS_KERNEL extern "C" void
#else
#define PS_KERNEL void
#endif
#define PS_INLINE static inline __attribute__((always_inline))
#define PS_THREAD 0
#define PS_THREADS 1
#endif

// Shares the indexes below `count` among the threads of a one-dimensional grid.
#define FOR_EACH_ELEMENT(i, count) for (ps_u64 i = PS_THREAD; i < (count); i += PS_THREADS)

typedef unsigned long long ps_u64;

// The same order as ElementType in runner/device/device.h.
enum {
    PS_F64,
    PS_F32,
    PS_F16,
    PS_BF16,
    PS_FP8,
    PS_FP8_FNUZ,
    PS_I64,
    PS_U64,
    PS_I32,
    PS_U32,
    PS_I16,
    PS_U16,
    PS_I8,
    PS_U8
};

typedef union {
    float number;
    unsigned bits;
} ps_word;

PS_INLINE float ps_float_of(unsigned bits) {
    ps_word word;
    word.bits = bits;
    return word.number;
}

PS_INLINE unsigned ps_bits_of(float number) {
    ps_word word;
    word.number = number;
    return word.bits;
}

// Sixteen-bit floats are carried as integers. Conversions round to the nearest even.
PS_INLINE float ps_from_bf16(unsigned short bits) {
    return ps_float_of((unsigned)bits << 16);
}

PS_INLINE unsigned short ps_to_bf16(float number) {
    unsigned bits = ps_bits_of(number);
    return number != number ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#if defined(__CUDA_ARCH__)
PS_INLINE float ps_from_f16(unsigned short bits) {
    float number;
    asm("cvt.f32.f16 %0, %1;" : "=f"(number) : "h"(bits));
    return number;
}

PS_INLINE unsigned short ps_to_f16(float number) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(number));
    return bits;
}
#elif defined(__HIP__)
PS_INLINE float ps_from_f16(unsigned short bits) {
    return __builtin_bit_cast(_Float16, bits);
}

PS_INLINE unsigned short ps_to_f16(float number) {
    return __builtin_bit_cast(unsigned short, (_Float16)number);
}
#else
// Written without branches, so that loops over them vectorise.
PS_INLINE float ps_from_f16(unsigned short bits) {
    unsigned size = bits & 0x7fffu, tiny = -(unsigned)(size < 0x400),
             huge = -(unsigned)(size >= 0x7c00);
    unsigned normal = ((size << 13) + (112u << 23)) | (huge & 0x7f800000);
    unsigned subnormal = ps_bits_of((float)(int)size * 0x1p-24f);
    return ps_float_of((bits & 0x8000u) << 16 | (tiny & subnormal) | (~tiny & normal));
}

PS_INLINE unsigned short ps_to_f16(float number) {
    unsigned bits = ps_bits_of(number), size = bits & 0x7fffffff;
    unsigned tiny = -(unsigned)(size < 0x38800000), huge = -(unsigned)(size >= 0x47800000);
    unsigned normal = (size - (112u << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    // Adding a half leaves the value, rounded, in the lowest bits.
    unsigned subnormal = ps_bits_of(ps_float_of(size) + 0.5f) - 0x3f000000;
    unsigned special = 0x7c00 | (unsigned)(size > 0x7f800000) << 9;
    return (bits >> 16 & 0x8000) | (tiny & subnormal) | (huge & special) | (~tiny & ~huge & normal);
}
#endif

// E4M3. The FNUZ kind, which gfx942 has, is biased by one more, and its NaN is the negative zero.
PS_INLINE float ps_from_fp8(unsigned char bits, int is_fnuz) {
    unsigned size = bits & 0x7fu;
    if (is_fnuz ? bits == 0x80 : size == 0x7f)
        return ps_float_of(0x7fc00000);
    float value = size < 8 ? (float)size * 0x1p-9f : ps_float_of((size << 20) + (120u << 23));
    return (bits & 0x80 ? -value : value) * (is_fnuz ? 0.5f : 1.0f);
}

// What is too large becomes the largest value.
PS_INLINE unsigned char ps_to_fp8(float number, int is_fnuz) {
    if (number != number)
        return is_fnuz ? 0x80 : 0x7f;
    unsigned bits = ps_bits_of(is_fnuz ? 2 * number : number), size = bits & 0x7fffffff,
             most = is_fnuz ? 0x7f : 0x7e;
    unsigned code = size < 0x3c800000 ? ps_bits_of(ps_float_of(size) + 0x1p14f) - 0x46800000
                                      : (size - (120u << 23) + 0x7ffff + (size >> 20 & 1)) >> 20;
    return (code < most ? code : most) | (code || !is_fnuz ? bits >> 24 & 0x80 : 0);
}

// Element `i` of an array of any type. With a constant `type` the switch compiles away.
PS_INLINE double ps_load(const void *data, ps_u64 i, int type) {
    switch (type) {
    case PS_F64:
        return ((const double *)data)[i];
    case PS_F32:
        return ((const float *)data)[i];
    case PS_F16:
        return ps_from_f16(((const unsigned short *)data)[i]);
    case PS_BF16:
        return ps_from_bf16(((const unsigned short *)data)[i]);
    case PS_FP8:
    case PS_FP8_FNUZ:
        return ps_from_fp8(((const unsigned char *)data)[i], type == PS_FP8_FNUZ);
    case PS_I64:
        return (double)((const long long *)data)[i];
    case PS_U64:
        return (double)((const ps_u64 *)data)[i];
    case PS_I32:
        return ((const int *)data)[i];
    case PS_U32:
        return ((const unsigned *)data)[i];
    case PS_I16:
        return ((const short *)data)[i];
    case PS_U16:
        return ((const unsigned short *)data)[i];
    case PS_I8:
        return ((const signed char *)data)[i];
    default:
        return ((const unsigned char *)data)[i];
    }
}

PS_INLINE void ps_store(void *data, ps_u64 i, int type, double value) {
    switch (type) {
    case PS_F64:
        ((double *)data)[i] = value;
        break;
    case PS_F32:
        ((float *)data)[i] = (float)value;
        break;
    case PS_F16:
        ((unsigned short *)data)[i] = ps_to_f16((float)value);
        break;
    case PS_BF16:
        ((unsigned short *)data)[i] = ps_to_bf16((float)value);
        break;
    case PS_FP8:
    case PS_FP8_FNUZ:
        ((unsigned char *)data)[i] = ps_to_fp8((float)value, type == PS_FP8_FNUZ);
        break;
    case PS_I64:
    case PS_U64:
        ((long long *)data)[i] = (long long)value;
        break;
    case PS_I32:
    case PS_U32:
        ((int *)data)[i] = (int)(long long)value;
        break;
    case PS_I16:
    case PS_U16:
        ((short *)data)[i] = (short)(int)value;
        break;
    default:
        ((signed char *)data)[i] = (signed char)(int)value;
    }
}

#endif
