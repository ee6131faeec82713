// The harness's own kernels, for every device. On a GPU they run in blocks of 256 threads.
#include <perfsweep/portable.h>

enum { BLOCK = 256 };

typedef struct __attribute__((aligned(16))) {
    ps_u64 low, high;
} Chunk;

#if PS_GPU
// Nothing is checked or timed until this file is compiled. Memory bounds these loops on a GPU, so
// they are neither unrolled nor copied for each type.
#undef FOR_EACH_ELEMENT
#define FOR_EACH_ELEMENT(i, count)                                                                 \
    _Pragma("unroll 1") for (ps_u64 i = PS_THREAD; i < (count); i += PS_THREADS)
#define WITH_CONSTANT_TYPE(type, call)                                                             \
    const int TYPE = (type);                                                                       \
    call;
#else
// Runs `call`, which names `TYPE`, with that as a constant for the types that matter most.
#define WITH_CONSTANT_TYPE(type, call)                                                             \
    if ((type) == PS_F32) {                                                                        \
        const int TYPE = PS_F32;                                                                   \
        call;                                                                                      \
    } else if ((type) == PS_F16) {                                                                 \
        const int TYPE = PS_F16;                                                                   \
        call;                                                                                      \
    } else if ((type) == PS_BF16) {                                                                \
        const int TYPE = PS_BF16;                                                                  \
        call;                                                                                      \
    } else {                                                                                       \
        const int TYPE = (type);                                                                   \
        call;                                                                                      \
    }
#endif

#if PS_GPU
template <typename Number> PS_INLINE void add_to(Number *total, Number part) {
    __shared__ Number parts[BLOCK];
    __syncthreads();
    parts[threadIdx.x] = part;
#pragma unroll 1
    for (unsigned half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0 && parts[0] != 0)
        atomicAdd(total, parts[0]);
}
#define raise_to(most, value) atomicMax(most, value)
#else
#define add_to(total, part) (*(total) += (part))
#define raise_to(most, value) (*(most) = *(most) > (value) ? *(most) : (value))
#endif

PS_KERNEL ps_empty(void) {}

PS_KERNEL ps_set(unsigned char *data, ps_u64 bytes, unsigned byte) {
    ps_u64 word = byte * 0x0101010101010101ULL;
    Chunk chunk = {word, word};
    FOR_EACH_ELEMENT (i, bytes / sizeof(Chunk))
        ((Chunk *)data)[i] = chunk;
    FOR_EACH_ELEMENT (i, bytes % sizeof(Chunk))
        data[bytes - 1 - i] = byte;
}

// Whole chunks only: every buffer has room to round up.
PS_KERNEL ps_copy(Chunk *to, const Chunk *from, ps_u64 bytes) {
    FOR_EACH_ELEMENT (i, (bytes + sizeof(Chunk) - 1) / sizeof(Chunk))
        to[i] = from[i];
}

PS_INLINE ps_u64 scramble(ps_u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

PS_INLINE void fill(void *data, ps_u64 count, int type, ps_u64 seed, double low, double span) {
    FOR_EACH_ELEMENT (i, count) {
        double offset = (double)(long long)(scramble(seed + i * 0x9e3779b97f4a7c15) >> 11) * span /
                        9007199254740992.0;
        ps_store(data, i, type, low + (type >= PS_I64 ? (double)(long long)offset : offset));
    }
}

// Uniform in [low, low + span), to every bit of the type's mantissa.
PS_KERNEL ps_fill(void *data, ps_u64 count, int type, ps_u64 seed, double low,
                  double span){WITH_CONSTANT_TYPE(type, fill(data, count, TYPE, seed, low, span))}

PS_KERNEL ps_checksum(const ps_u64 *data, ps_u64 bytes, ps_u64 *checksum) {
    ps_u64 sum = 0;
    FOR_EACH_ELEMENT (i, (bytes + 7) / 8)
        sum += (data[i] ^ data[i] >> 32) * (2 * i + 1);
    add_to(checksum, sum);
}

PS_KERNEL ps_set_guards(unsigned char *data, ps_u64 bytes, ps_u64 guard_bytes, unsigned byte) {
    FOR_EACH_ELEMENT (i, guard_bytes)
        (data - guard_bytes)[i] = byte;
    FOR_EACH_ELEMENT (i, guard_bytes)
        (data + bytes)[i] = byte;
}

// Counts the changed bytes before the buffer into damage[0], and after it into damage[1].
PS_KERNEL ps_check_guards(const unsigned char *data, ps_u64 bytes, ps_u64 guard_bytes,
                          unsigned byte, ps_u64 *damage) {
    unsigned before = 0, after = 0;
    FOR_EACH_ELEMENT (i, guard_bytes) {
        before += (data - guard_bytes)[i] != (unsigned char)byte;
        after += (data + bytes)[i] != (unsigned char)byte;
    }
    add_to(&damage[0], (ps_u64)before);
    add_to(&damage[1], (ps_u64)after);
}

PS_INLINE double size_of(double value) {
    return value < 0 ? -value : value;
}

PS_INLINE int is_finite(double value) {
    return size_of(value) <= 1.7976931348623157e308;
}

PS_INLINE void magnitude(const void *data, ps_u64 count, int type, double *sum, ps_u64 *finite) {
    double total = 0;
    ps_u64 counted = 0;
    FOR_EACH_ELEMENT (i, count) {
        double value = ps_load(data, i, type);
        total += is_finite(value) ? size_of(value) : 0;
        counted += is_finite(value);
    }
    add_to(sum, total);
    add_to(finite, counted);
}

// The sum of the sizes of the finite elements, and their number.
PS_KERNEL ps_magnitude(const void *data, ps_u64 count, int type, double *sum, ps_u64 *finite){
    WITH_CONSTANT_TYPE(type, magnitude(data, count, TYPE, sum, finite))}

// Floats are poisoned with a NaN whose bits are all set. No arithmetic gives that one.
PS_INLINE int is_poison(const void *data, ps_u64 i, int type) {
    if (type == PS_F64)
        return ((const long long *)data)[i] == -1;
    return type == PS_F32 ? ((const int *)data)[i] == -1 : ((const short *)data)[i] == -1;
}

PS_INLINE int is_wrong(const void *got, const void *want, ps_u64 i, int type, double relative,
                       double absolute) {
    if ((type == PS_I64 || type == PS_U64) && relative == 0 && absolute == 0)
        return ((const ps_u64 *)got)[i] != ((const ps_u64 *)want)[i];
    double value = ps_load(got, i, type), wanted = ps_load(want, i, type);
    int close =
        is_finite(wanted) & (size_of(value - wanted) <= absolute + relative * size_of(wanted));
    return !(close | (value == wanted) | ((value != value) & (wanted != wanted)));
}

// found[0] counts the elements for which `test` holds; found[1] is `count` less the first of them.
#define FIND_ELEMENTS(test, count, found)                                                          \
    ps_u64 hits = 0, from_end = 0;                                                                 \
    FOR_EACH_ELEMENT (i, count) {                                                                  \
        ps_u64 hit = (test), distance = hit * ((count)-i);                                         \
        hits += hit;                                                                               \
        from_end = distance > from_end ? distance : from_end;                                      \
    }                                                                                              \
    add_to(&(found)[0], hits);                                                                     \
    if (from_end)                                                                                  \
    raise_to(&(found)[1], from_end)

PS_INLINE void compare(const void *got, const void *want, ps_u64 count, int type, double relative,
                       double absolute, ps_u64 *found) {
    FIND_ELEMENTS(is_wrong(got, want, i, type, relative, absolute), count, found);
}

PS_KERNEL ps_compare(const void *got, const void *want, ps_u64 count, int type, double relative,
                     double absolute, ps_u64 *found){
    WITH_CONSTANT_TYPE(type, compare(got, want, count, TYPE, relative, absolute, found))}

PS_KERNEL ps_find_poison(const void *data, ps_u64 count, int type, ps_u64 *found) {
    FIND_ELEMENTS(is_poison(data, i, type), count, found);
}

PS_KERNEL ps_pick(const void *got, const void *want, ps_u64 i, int type, double *pair) {
    pair[0] = ps_load(got, i, type);
    pair[1] = ps_load(want, i, type);
}

// Reading leaves the cache full of clean lines, so the next kernel pays for no write-back.
PS_KERNEL ps_flush(const Chunk *data, ps_u64 bytes, ps_u64 *sink) {
    const ps_u64 step = PS_GPU ? 1 : 64 / sizeof(Chunk); // one read fetches a cpu's whole line
    ps_u64 mix = 0;
#if PS_GPU
#pragma unroll 4
#endif
    for (ps_u64 i = PS_THREAD; i < bytes / sizeof(Chunk) / step; i += PS_THREADS) {
        Chunk chunk = data[i * step];
        mix ^= PS_GPU ? chunk.low ^ chunk.high : chunk.low;
    }
    if (mix == 0x5eed)
        *sink = mix;
}

#if PS_GPU
// Holds the queue until the host has posted `ticket` in gate[0]. Sets gate[1] if it gives up.
// The polls are counted too, because some chips have a clock of only twenty bits.
PS_KERNEL ps_gate(unsigned *gate, unsigned ticket, long long most_cycles, unsigned most_polls) {
    long long start = clock64();
#pragma unroll 1
    for (unsigned polls = 0; polls < most_polls && clock64() - start < most_cycles; polls++) {
#ifdef __CUDA_ARCH__
        unsigned posted = *(volatile unsigned *)gate;
#else
        unsigned posted = __atomic_load_n(gate, __ATOMIC_RELAXED); // of system scope
#endif
        if ((int)(posted - ticket) >= 0)
            return;
    }
    ((volatile unsigned *)gate)[1] = 1;
    __threadfence_system();
}
#endif
