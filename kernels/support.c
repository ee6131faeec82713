// The harness's own kernels, for every device. On a GPU they run in blocks of 256 threads.
#include <perfsweep/portable.h>

#if !PS_GPU
#include <math.h>
#endif

enum { BLOCK = 256, EXPONENTS = 2048 };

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

// Over the finite elements. `totals` gets their sizes, their squares, and their sum under seeded
// signs.
PS_INLINE void add_up(const void *data, ps_u64 count, int type, double *totals, ps_u64 *finite) {
    double sizes = 0, squares = 0, sum = 0;
    ps_u64 counted = 0;
    FOR_EACH_ELEMENT (i, count) {
        double loaded = ps_load(data, i, type), value = is_finite(loaded) ? loaded : 0;
        sizes += size_of(value);
        squares += value * value;
        sum += value * (1 - 2 * (int)(scramble(i * 0x9e3779b97f4a7c15) >> 63));
        counted += is_finite(loaded);
    }
    add_to(&totals[0], sizes);
    add_to(&totals[1], squares);
    add_to(&totals[2], sum);
    add_to(finite, counted);
}

PS_KERNEL ps_add_up(const void *data, ps_u64 count, int type, double *totals, ps_u64 *finite){
    WITH_CONSTANT_TYPE(type, add_up(data, count, TYPE, totals, finite))}

PS_INLINE unsigned exponent_of(double value) {
    union {
        double number;
        ps_u64 bits;
    } word;
    word.number = value;
    return word.bits >> 52 & (EXPONENTS - 1);
}

// Counts the elements by the exponent that they have as doubles.
PS_KERNEL ps_count_exponents(const void *data, ps_u64 count, int type, ps_u64 *counts) {
#if PS_GPU
    __shared__ unsigned own[EXPONENTS];
#pragma unroll 1
    for (unsigned e = threadIdx.x; e < EXPONENTS; e += blockDim.x)
        own[e] = 0;
    __syncthreads();
    FOR_EACH_ELEMENT (i, count)
        atomicAdd(&own[exponent_of(ps_load(data, i, type))], 1u);
    __syncthreads();
#pragma unroll 1
    for (unsigned e = threadIdx.x; e < EXPONENTS; e += blockDim.x)
        if (own[e])
            atomicAdd(&counts[e], (ps_u64)own[e]);
#else
    WITH_CONSTANT_TYPE(type,
                       FOR_EACH_ELEMENT (i, count) counts[exponent_of(ps_load(data, i, TYPE))]++)
#endif
}

// Whether each byte of the element is the one that `poison` repeats.
PS_INLINE int is_poison(const void *data, ps_u64 i, int type, ps_u64 poison) {
    if (type == PS_F64 || type == PS_I64 || type == PS_U64)
        return ((const ps_u64 *)data)[i] == poison;
    if (type == PS_F32 || type == PS_I32 || type == PS_U32)
        return ((const unsigned *)data)[i] == (unsigned)poison;
    if (type == PS_F16 || type == PS_BF16 || type == PS_I16 || type == PS_U16)
        return ((const unsigned short *)data)[i] == (unsigned short)poison;
    return ((const unsigned char *)data)[i] == (unsigned char)poison;
}

// runner/model/tolerance.h explains these.
#define TOLERANCE_PARAMETERS                                                                       \
    double relative, double absolute, double of_row, ps_u64 row_length, ps_u64 row_stride
#define TOLERANCE relative, absolute, of_row, row_length, row_stride

PS_INLINE double allowed_error(const void *want, ps_u64 i, int type, TOLERANCE_PARAMETERS) {
    double squares = 0;
    ps_u64 start = row_length ? i - i / row_stride % row_length * row_stride : 0;
#if PS_GPU
#pragma unroll 1
#endif
    for (ps_u64 column = 0; column < row_length; column++) {
        double value = ps_load(want, start + column * row_stride, type);
        squares += is_finite(value) ? value * value : 0;
    }
    double by_row = row_length ? of_row * sqrt(squares / (double)row_length) : 0;
    return (by_row > absolute ? by_row : absolute) + relative * size_of(ps_load(want, i, type));
}

// `poison` is zero for a buffer that was not poisoned.
PS_INLINE int is_wrong(const void *got, const void *want, ps_u64 i, int type, ps_u64 poison,
                       TOLERANCE_PARAMETERS) {
    if ((type == PS_I64 || type == PS_U64) && relative == 0 && absolute == 0)
        return ((const ps_u64 *)got)[i] != ((const ps_u64 *)want)[i];
    double value = ps_load(got, i, type), wanted = ps_load(want, i, type);
    double error = size_of(value - wanted);
    int close = is_finite(wanted) & (error <= absolute + relative * size_of(wanted));
    if (row_length && !close)
        close = is_finite(wanted) && error <= allowed_error(want, i, type, TOLERANCE);
    int unwritten =
        (poison != 0) & is_poison(got, i, type, poison) & !is_poison(want, i, type, poison);
    return unwritten | !(close | (value == wanted) | ((value != value) & (wanted != wanted)));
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

PS_INLINE void compare(const void *got, const void *want, ps_u64 count, int type, ps_u64 poison,
                       TOLERANCE_PARAMETERS, ps_u64 *found) {
    FIND_ELEMENTS(is_wrong(got, want, i, type, poison, TOLERANCE), count, found);
}

PS_KERNEL ps_compare(const void *got, const void *want, ps_u64 count, int type, ps_u64 poison,
                     TOLERANCE_PARAMETERS, ps_u64 *found) {
    // On a cpu, the loop vectorises only where it is known to have no rows.
    if (PS_GPU || row_length) {
        compare(got, want, count, type, poison, TOLERANCE, found);
    } else {
        WITH_CONSTANT_TYPE(
            type, compare(got, want, count, TYPE, poison, relative, absolute, 0, 0, 0, found))
    }
}

// Finds the elements of `first` that are poison. With `second`, an output that started from another
// poison, it leaves out those that have that value there too: they are real results.
PS_KERNEL ps_find_poison(const void *first, const void *second, ps_u64 count, int type,
                         ps_u64 poison, ps_u64 *found) {
    FIND_ELEMENTS(is_poison(first, i, type, poison) &&
                      !(second && is_poison(second, i, type, poison)),
                  count, found);
}

// Finds the elements of some Stripes (runner/model/program.h) that have lost their poison,
// and sets all of them to zero for the checks that follow. `longest` is the length of the longest
// run.
PS_KERNEL ps_clear_unwritten(unsigned char *data, ps_u64 count, unsigned element_bytes,
                             unsigned poison_byte, ps_u64 first, ps_u64 length, ps_u64 times,
                             ps_u64 step, ps_u64 growth, ps_u64 longest, ps_u64 *found) {
    ps_u64 hits = 0, from_end = 0;
    FOR_EACH_ELEMENT (place, times * longest) {
        ps_u64 run = place / longest, within = place % longest, i = first + run * step + within;
        if (within >= length + run * growth)
            continue;
        int written = 0;
        for (ps_u64 byte = i * element_bytes; byte < (i + 1) * element_bytes; byte++) {
            written |= data[byte] != poison_byte;
            data[byte] = 0;
        }
        hits += written;
        from_end = written && count - i > from_end ? count - i : from_end;
    }
    add_to(&found[0], hits);
    if (from_end)
        raise_to(&found[1], from_end);
}

// For each of `picks` elements: its value, the expected one, and the error that it may have. One
// pick is the element `place`; several are from seeded places below it.
PS_KERNEL ps_pick(const void *got, const void *want, ps_u64 place, ps_u64 picks, int type,
                  TOLERANCE_PARAMETERS, double *picked) {
    FOR_EACH_ELEMENT (pick, picks) {
        ps_u64 i = picks == 1 ? place : scramble(place + pick * 0x9e3779b97f4a7c15) % place;
        picked[3 * pick] = ps_load(got, i, type);
        picked[3 * pick + 1] = ps_load(want, i, type);
        picked[3 * pick + 2] = allowed_error(want, i, type, TOLERANCE);
    }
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
