/* Vectors, hashes, and the sample patterns that renderers use. */
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define BOTH __host__ __device__ inline
#else
#define BOTH inline
#endif

constexpr float PI = 3.14159265F;
constexpr float FAR = 1e5F;

struct Vec
{
  float x, y, z;
};

#define EACH(sign)                                                                                 \
  BOTH Vec operator sign (Vec a, Vec b) { return { a.x sign b.x, a.y sign b.y, a.z sign b.z }; }   \
  BOTH Vec operator sign (Vec a, float b) { return { a.x sign b, a.y sign b, a.z sign b }; }

EACH (+)
EACH (-)
EACH (*)
EACH (/)

BOTH Vec
grey (float value)
{
  return { value, value, value };
}
BOTH float
dot (Vec a, Vec b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
BOTH Vec
cross (Vec a, Vec b)
{
  return { a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}
BOTH Vec
unit (Vec a)
{
  return a * (1 / sqrtf (dot (a, a) + 1e-30F));
}
BOTH Vec
blend (Vec a, Vec b, float share)
{
  return a + (b - a) * share;
}
BOTH Vec
floors (Vec a)
{
  return { floorf (a.x), floorf (a.y), floorf (a.z) };
}
BOTH Vec
sizes (Vec a)
{
  return { fabsf (a.x), fabsf (a.y), fabsf (a.z) };
}
BOTH float
largest (Vec a)
{
  return fmaxf (a.x, fmaxf (a.y, a.z));
}
BOTH float
least (Vec a)
{
  return fminf (a.x, fminf (a.y, a.z));
}
BOTH float
saturate (float value)
{
  return fminf (fmaxf (value, 0), 1);
}

/* The direction at this cosine from `axis`, and this share of a turn around it. */
BOTH Vec
off_axis (Vec axis, float cosine, float turn)
{
  const Vec side = unit (cross (axis, fabsf (axis.z) < 0.7F ? Vec{ 0, 0, 1 } : Vec{ 1, 0, 0 }));
  const Vec outward = side * cosf (2 * PI * turn) + cross (axis, side) * sinf (2 * PI * turn);

  return axis * cosine + outward * sqrtf (fmaxf (1 - cosine * cosine, 0));
}

BOTH uint32_t
stir (uint32_t bits)
{
  bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
  return bits ^ bits >> 16;
}

BOTH float
fraction (uint32_t bits)
{
  return (float)(bits >> 8) * 0x1p-24F;
}

BOTH Vec
fractions (uint32_t bits)
{
  return Vec{ (float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 20 & 1023) }
         * 0x1p-10F;
}

BOTH uint32_t
cell_bits (Vec cell)
{
  return stir ((uint32_t)(int)cell.x * 0x9E3779B1U + (uint32_t)(int)cell.y * 0x7FEB352DU
               + (uint32_t)(int)cell.z * 0x846CA68BU);
}

BOTH uint32_t
reversed (uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return __brev (bits);
#else
  bits = (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
  bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
  return __builtin_bswap32 ((bits & 0x0F0F0F0FU) << 4 | (bits >> 4 & 0x0F0F0F0FU));
#endif
}

/* Owen's scrambling of reversed bits: each depends only on those below it. */
BOTH uint32_t
scramble (uint32_t bits, uint32_t seed)
{
  bits ^= bits * 0x3D20ADEAU;
  bits = (bits + seed) * (seed >> 16 | 1);
  bits ^= bits * 0x05526C56U;
  return reversed (bits ^ bits * 0x53A22864U);
}

enum Pattern
{
  WHITE,
  SOBOL,
  BLUE /* One Sobol sequence, dealt to the pixels in Morton's order (Ahmed and Wonka, 2020). */
};

struct Sampler
{
  Pattern pattern;
  uint32_t seed, index;

  /* Sobol's first two dimensions, and the first again in another order. */
  BOTH Vec
  next ()
  {
    seed = stir (seed + 0x9E3779B9U);
    if (pattern == WHITE)
      {
        const uint32_t bits = stir (seed + stir (index));

        return { fraction (bits), fraction (stir (bits + 1)), fraction (stir (bits + 2)) };
      }

    const uint32_t place = scramble (reversed (index), seed);
    const uint32_t other = scramble (reversed (index), seed * 0x2C1B3C6DU + 1);
    uint32_t second = place;
    uint32_t mask = 0xFFFF;

    for (int shift = 16; shift > 0; shift /= 2, mask ^= mask << shift)
      second ^= second >> shift & mask;
    return { fraction (scramble (place, stir (seed + 1))),
             fraction (scramble (second, stir (seed + 2))),
             fraction (scramble (other, stir (seed + 3))) };
  }
};

BOTH Sampler
sampler_for (Pattern pattern, uint32_t seed, uint32_t x, uint32_t y, int samples)
{
  uint32_t morton = 0;
  uint32_t run = 1;

  for (int bit = 0; bit < 10; bit++)
    morton |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
  while (run < (uint32_t)samples)
    run *= 2;
  return pattern == BLUE ? Sampler{ pattern, seed, morton * run }
                         : Sampler{ pattern, stir (seed + stir (morton)), 0 };
}
