/* Overlap-save correlation with transforms of 1024 x 1024, in three passes over memory: rows;
 * columns forward, times the spectrum, and back; rows back.
 *
 * A line of 1024 points belongs to 32 threads, each with 32 points in registers: two transforms of
 * 32 and one exchange through shared memory. Two planes travel as the real and imaginary parts of
 * one signal. Only forward transforms are used: the inverse is the conjugate of the transform of
 * the conjugate. */
#include "cuda/convolve/kernels.h"

constexpr int radix = ACUITY_FFT_RADIX;
constexpr int size = ACUITY_FFT_SIZE;

template <typename Real> struct alignas (2 * sizeof (Real)) Complex
{
  Real re, im;
};

template <typename Real>
static __device__ __forceinline__ Complex<Real>
times (Complex<Real> a, Complex<Real> b)
{
  return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

/* cos (2 pi step / 32), for steps from -8 to 16. */
static __device__ constexpr double
cosine (int step)
{
  const double quarter[] = { 1.0,
                             0.98078528040323044913,
                             0.92387953251128675613,
                             0.83146961230254523708,
                             0.70710678118654752440,
                             0.55557023301960222474,
                             0.38268343236508977173,
                             0.19509032201612826785,
                             0.0 };

  return step > 8 ? -quarter[16 - step] : quarter[step < 0 ? -step : step];
}

/* Decimation in time. `from` has its points `stride` apart; all indices are constants, so both
 * arrays stay in registers. */
template <int count, int stride, typename Real>
static __device__ __forceinline__ void
transform_in_registers (const Complex<Real> *from, Complex<Real> *to)
{
  if constexpr (count == 1)
    to[0] = from[0];
  else
    {
      transform_in_registers<count / 2, 2 * stride> (from, to);
      transform_in_registers<count / 2, 2 * stride> (from + stride, to + count / 2);
      ACUITY_UNROLL
      for (int k = 0; k < count / 2; k++)
        {
          const Complex<Real> even = to[k];
          const Complex<Real> odd = to[k + count / 2];
          const int step = k * stride;
          const Real c = (Real)cosine (step);
          const Real s = (Real)cosine (step - 8);
          Complex<Real> &sum = to[k];
          Complex<Real> &difference = to[k + count / 2];

          if (step % 8 == 0)
            {
              const Complex<Real> turned = step == 0 ? odd : Complex<Real>{ odd.im, -odd.re };

              sum = { even.re + turned.re, even.im + turned.im };
              difference = { even.re - turned.re, even.im - turned.im };
            }
          else /* Six fused operations. */
            {
              sum = { even.re + c * odd.re + s * odd.im, even.im + c * odd.im - s * odd.re };
              difference = { 2 * even.re - sum.re, 2 * even.im - sum.im };
            }
        }
    }
}

/* A thread's share of a line: the points `part`, `part` + 32, and so on. */
template <typename Real, bool columns> struct Line
{
  static constexpr int lines = ACUITY_FFT_LINES (sizeof (Real));
  static constexpr int padded = radix + 1;

  /* Neighbouring threads are neighbours in memory: along a row, or across the columns. */
  const int line = (int)(columns ? threadIdx.x % lines : threadIdx.x / radix);
  const int part = (int)(columns ? threadIdx.x / lines : threadIdx.x % radix);
  const int index = (int)blockIdx.x * lines + line;
  Complex<Real> points[radix];

  __device__ __forceinline__ void
  exchange (Complex<Real> *values, Real Complex<Real>::*member) const
  {
    __shared__ Real shared[lines * radix * padded];
    Real *own = shared + (columns ? line : line * radix * padded);
    constexpr int step = columns ? lines : 1;

    __syncthreads ();
    ACUITY_UNROLL
    for (int i = 0; i < radix; i++)
      own[(ptrdiff_t)(i * padded + part) * step] = values[i].*member;
    __syncthreads ();
    ACUITY_UNROLL
    for (int i = 0; i < radix; i++)
      values[i].*member = own[(ptrdiff_t)(part * padded + i) * step];
  }

  __device__ __forceinline__ void
  transform (const AcuityFftArgs &args)
  {
    const Complex<Real> *twiddles = (const Complex<Real> *)args.twiddles + part;
    Complex<Real> halfway[radix];

    transform_in_registers<radix, 1> (points, halfway);
    ACUITY_UNROLL
    for (ptrdiff_t i = 1; i < radix; i++)
      halfway[i] = times (halfway[i], twiddles[i * radix]);
    exchange (halfway, &Complex<Real>::re);
    exchange (halfway, &Complex<Real>::im);
    transform_in_registers<radix, 1> (halfway, points);
  }

  /* Transforms are stored in bands of `lines` columns, which the column pass reads straight
   * through. These give the place of this thread's first point, and the way to its next. */
  __device__ __forceinline__ Complex<Real> *
  first_in (void *transforms, size_t which) const
  {
    const int x = columns ? index : part;
    const int y = columns ? part : index;

    return (Complex<Real> *)transforms + which * size * size
           + ((x / lines * size + y) * lines + x % lines);
  }
  static constexpr ptrdiff_t next = (ptrdiff_t)radix * (columns ? lines : size);
};

/* blockIdx.y counts pairs of planes, and blockIdx.z blocks. */
static __device__ __forceinline__ size_t
own_transform ()
{
  return (size_t)blockIdx.z * gridDim.y + blockIdx.y;
}

template <typename Real>
static __device__ __forceinline__ void
transform_rows (const AcuityFftArgs &args)
{
  Line<Real, false> row;
  const AcuityRect block = args.blocks[blockIdx.z];
  const int height = block.height + args.piece.height - 1;
  const int width = row.index < height ? block.width + args.piece.width - 1 : 0;
  const int plane = 2 * (int)blockIdx.y;
  const int second_width = plane + 1 < args.from.planes ? width : 0;

  if (row.index - row.line >= height)
    return;

  const float *re = acuity_row (&args.from, plane, block.y + args.piece.y + row.index) + block.x
                    + args.piece.x + row.part;
  const float *im = re + args.from.plane_size;

  float pixels[radix][2];
  int found = 0;

  ACUITY_UNROLL
  for (int i = 0, x = 0; i < radix; i++, x += radix)
    {
      pixels[i][0] = x + row.part < width ? __ldg (re + x) : 0.0F;
      pixels[i][1] = x + row.part < second_width ? __ldg (im + x) : 0.0F;
    }
  ACUITY_UNROLL
  for (int i = 0, x = 0; i < radix; i++, x += radix)
    {
      const bool is_alpha = plane + 2 == args.from.planes && x + row.part < second_width;

      found |= acuity_survey_pixel (pixels[i][0], false)
               | acuity_survey_pixel (pixels[i][1], is_alpha);
      row.points[i]
          = { acuity_finite_or_zero (pixels[i][0]), acuity_finite_or_zero (pixels[i][1]) };
    }
  if (args.flags && found && found & ~args.flags[blockIdx.z])
    atomicOr (&args.flags[blockIdx.z], found);
  row.transform (args);

  Complex<Real> *work = row.first_in (args.work, own_transform ());

  ACUITY_UNROLL
  for (int i = 0; i < radix; i++)
    work[i * row.next] = row.points[i];
}

template <typename Real>
static __device__ __forceinline__ void
filter_columns (const AcuityFftArgs &args)
{
  Line<Real, true> column;
  const AcuityRect block = args.blocks[blockIdx.z];
  const int height = block.height + args.piece.height - 1;
  Complex<Real> *work = column.first_in (args.work, own_transform ());
  Complex<Real> *spectrum = column.first_in (args.spectrum, 0);

  ACUITY_UNROLL
  for (int i = 0; i < radix; i++)
    column.points[i] = i * radix + column.part < height ? work[i * column.next] : Complex<Real>{};
  column.transform (args);

  if (!args.to.data)
    {
      constexpr Real scale = (Real)1 / (size * size);

      ACUITY_UNROLL
      for (int i = 0; i < radix; i++)
        spectrum[i * column.next] = { column.points[i].re * scale, column.points[i].im * scale };
      return;
    }

  /* conj (points * conj (spectrum)): the correlation, made ready for the inverse. */
  ACUITY_UNROLL
  for (int i = 0; i < radix; i++)
    column.points[i]
        = times ({ column.points[i].re, -column.points[i].im }, spectrum[i * column.next]);
  column.transform (args);

  ACUITY_UNROLL
  for (int i = 0; i < radix; i++)
    if (i * radix + column.part < block.height)
      work[i * column.next] = column.points[i];
}

template <typename Real>
static __device__ __forceinline__ void
restore_rows (const AcuityFftArgs &args)
{
  Line<Real, false> row;
  const AcuityRect block = args.blocks[blockIdx.z];
  const int width = row.index < block.height ? block.width : 0;
  const int plane = 2 * (int)blockIdx.y;
  const int second_width = plane + 1 < args.to.planes ? width : 0;
  const Complex<Real> *work = row.first_in (args.work, own_transform ());

  if (row.index - row.line >= block.height)
    return;

  ACUITY_UNROLL
  for (int i = 0; i < radix; i++)
    row.points[i] = width > 0 ? work[i * row.next] : Complex<Real>{};
  row.transform (args);

  float *re = acuity_row (&args.to, plane, block.y + row.index) + block.x + row.part;
  float *im = re + args.to.plane_size;

  if (args.piece.x > 0 || args.piece.y > 0)
    {
      ACUITY_UNROLL
      for (int i = 0, x = 0; i < radix; i++, x += radix)
        {
          row.points[i].re += x + row.part < width ? re[x] : 0.0F;
          row.points[i].im -= x + row.part < second_width ? im[x] : 0.0F;
        }
    }
  ACUITY_UNROLL
  for (int i = 0, x = 0; i < radix; i++, x += radix)
    {
      if (x + row.part < width)
        re[x] = (float)row.points[i].re;
      if (x + row.part < second_width)
        im[x] = (float)-row.points[i].im;
    }
}

#define PASS(name, Real, pass)                                                                     \
  ACUITY_KERNEL (name, AcuityFftArgs, radix *ACUITY_FFT_LINES (sizeof (Real)), 2) { (pass) (args); }

PASS (transform_rows_float, float, transform_rows<float>)
PASS (filter_columns_float, float, filter_columns<float>)
PASS (restore_rows_float, float, restore_rows<float>)
PASS (transform_rows_double, double, transform_rows<double>)
PASS (filter_columns_double, double, filter_columns<double>)
PASS (restore_rows_double, double, restore_rows<double>)
