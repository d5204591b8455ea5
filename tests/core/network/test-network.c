/* The engine against plain sums in double precision. */
#include "core/lib/network/network.h"
#include "cuda/stream.h"
#include "tests/core/support.h"

#define WIDE NETWORK_WIDE
#define RELU NETWORK_RELU
#define ADD NETWORK_ADD

typedef struct
{
  guint8 kind, flags, source, target;
  guint16 inputs, outputs;
} Record;

static const Record u_net[] = {
  { WIDE, 0, 0, 1, 16, 32 },         { WIDE, RELU, 1, 0, 32, 32 },      { WIDE, ADD, 0, 1, 32, 32 },
  { NETWORK_DOWN, 0, 1, 2, 32, 32 }, { WIDE, RELU, 2, 0, 32, 16 },      { WIDE, ADD, 0, 2, 16, 32 },
  { NETWORK_DOWN, 0, 2, 3, 32, 64 }, { WIDE, RELU, 3, 0, 64, 48 },      { WIDE, ADD, 0, 3, 48, 64 },
  { NETWORK_UP, ADD, 3, 2, 64, 32 }, { NETWORK_UP, ADD, 2, 1, 32, 32 }, { WIDE, 0, 1, 0, 32, 16 },
};

static double
value_of (guint16 half)
{
  const int exponent = half >> 10 & 31;
  const double size = ldexp ((half & 1023) + (exponent ? 1024 : 0), MAX (exponent, 1) - 25);

  return half >> 15 ? -size : size;
}

/* Of either sign, under 2 to the power of `most`, and now and then subnormal. */
static guint16
random_half (int most)
{
  const int exponent = g_random_int_range (0, 50) ? most + 14 - g_random_int_range (0, 3) : 0;

  return (guint16)((g_random_int () & 0x83FF) | exponent << 10);
}

static GByteArray *
file_new (const Record *records, guint64 count)
{
  GByteArray *file = g_byte_array_new ();

  g_byte_array_append (file, (const guint8 *)"AcuNet1\n", 8);
  g_byte_array_append (file, (const guint8 *)&count, sizeof count);
  g_byte_array_append (file, (const guint8 *)records, count * sizeof *records);
  for (const Record *record = records; record < records + count; record++)
    for (int i = (int[]){ 9, 1, 4, 4 }[record->kind] * record->inputs * record->outputs; i > 0; i--)
      g_byte_array_append (file, (const guint8 *)&(guint16){ random_half (-3) }, 2);
  return file;
}

/* ---- The reference ---- */

static void
add_tap (const AcuityNetworkLayer *layer, const double *weights, const float *pixel, double *sums)
{
  for (int i = 0; i < layer->inputs; i++)
    for (int o = 0; o < layer->outputs; o++)
      sums[o] += pixel[i] * *weights++;
}

static void
sum_pixel (const AcuityNetworkLayer *layer, const double *weights, const Picture *from, int x,
           int y, double *sums)
{
  const gsize size = (gsize)layer->inputs * layer->outputs;

  if (layer->kind == NETWORK_POINT)
    add_tap (layer, weights, picture_at (from, x, y), sums);
  if (layer->kind == NETWORK_UP)
    add_tap (layer, weights + (y % 2 * 2 + x % 2) * size, picture_at (from, x / 2, y / 2), sums);
  for (int tap = 0; tap < 4 && layer->kind == NETWORK_DOWN; tap++)
    add_tap (layer, weights + tap * size, picture_at (from, 2 * x + tap % 2, 2 * y + tap / 2),
             sums);
  for (int tap = 0; tap < 9 && layer->kind == WIDE; tap++)
    {
      const int u = x + tap % 3 - 1;
      const int v = y + tap / 3 - 1;

      if (u >= 0 && v >= 0 && u < from->width && v < from->height)
        add_tap (layer, weights + tap * size, picture_at (from, u, v), sums);
    }
}

static Picture *
reference_layer (const AcuityNetworkLayer *layer, const Picture *from, const Picture *held)
{
  const double scale = layer->kind == NETWORK_DOWN ? 0.5 : layer->kind == NETWORK_UP ? 2 : 1;
  const int count = network_taps (layer) * layer->inputs * layer->outputs;
  Picture *to
      = picture_new ((int)(from->width * scale), (int)(from->height * scale), layer->outputs);
  g_autofree double *weights = g_new0 (double, count);

  for (int i = 0; i < count; i++)
    weights[i] = value_of (layer->halves[i]);
  for (int y = 0; y < to->height; y++)
    for (int x = 0; x < to->width; x++)
      {
        double sums[256] = { 0 };

        sum_pixel (layer, weights, from, x, y, sums);
        for (int o = 0; o < layer->outputs; o++)
          {
            sums[o] += layer->flags & ADD && held ? picture_at (held, x, y)[o] : 0;
            picture_at (to, x, y)[o] = (float)(layer->flags & RELU ? fmax (sums[o], 0) : sums[o]);
          }
      }
  return to;
}

static Picture *
reference (const AcuityNetwork *network, const Picture *input)
{
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func ((GDestroyNotify)picture_free);
  const Picture *slots[NETWORK_MAX_SLOTS] = { input, [NETWORK_ASIDE] = input };

  for (int i = 0; i < network->n_layers; i++)
    {
      const AcuityNetworkLayer *layer = &network->layers[i];

      g_ptr_array_add (made, reference_layer (layer, slots[layer->source], slots[layer->target]));
      slots[layer->target] = made->pdata[i];
    }
  return g_ptr_array_steal_index (made, made->len - 1);
}

/* ---- The engine ---- */

typedef struct
{
  Picture *picture;
  guint16 *halves; /* The same values. */
} Input;

static Input
input_new (int width, int height, int channels, int most)
{
  Input input = { picture_new (width, height, channels) };

  input.halves = g_new (guint16, picture_count (input.picture));
  for (gsize i = 0; i < picture_count (input.picture); i++)
    input.picture->values[i] = (float)value_of (input.halves[i] = random_half (most));
  return input;
}

static void
input_clear (Input *input)
{
  picture_free (input->picture);
  g_free (input->halves);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)

static gsize
value_count (const AcuityTensor *tensor)
{
  return (gsize)tensor->rect.width * tensor->rect.height * tensor->channels;
}

/* Where a tensor's value lies in a picture. */
static gsize
picture_index (const AcuityTensor *tensor, gsize index, gsize group, const Picture *picture)
{
  const gsize pixel = index / group % ((gsize)tensor->rect.width * tensor->rect.height);
  const gsize channel
      = index / group / tensor->rect.width / tensor->rect.height * group + index % group;

  return picture_at (picture, tensor->rect.x + (int)(pixel % tensor->rect.width),
                     tensor->rect.y + (int)(pixel / tensor->rect.width))
         - picture->values + channel;
}

static void
put_input (AcuityNetworkPass *pass, int slot, const Input *input)
{
  const AcuityTensor *tensor = slot ? &pass->aside : &pass->input;
  const gsize count = value_count (tensor);
  g_autofree guint16 *halves = g_new (guint16, count);
  gpointer uploaded;

  for (gsize i = 0; i < count; i++)
    if (pass->lane->backend->is_gpu)
      halves[i] = input->halves[picture_index (tensor, i, 8, input->picture)];
    else
      ((float *)tensor->data)[i]
          = input->picture->values[picture_index (tensor, i, 16, input->picture)];
  if (!pass->lane->backend->is_gpu)
    return;
  /* An upload takes new scratch, so the steps that read the input are pointed to that. */
  uploaded = acuity_cuda_upload (pass->lane, halves, count * sizeof *halves);
  for (int i = 0; i < pass->network->n_layers; i++)
    {
      if (pass->steps[i].layer.source == slot)
        pass->steps[i].from.data = uploaded;
      if (pass->steps[i].layer.target == slot)
        break;
    }
}

/* Fills `area` of `result`. */
static void
run_engine (const AcuityNetwork *network, const AcuityBackend *backend, const Input *input,
            AcuityRect area, int threads, Picture *result)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autofree guint16 *halves = NULL;
  AcuityNetworkPass pass;
  const AcuityTensor *output = &pass.output;

  lane->threads = threads;
  acuity_network_begin (&pass, network, lane, input->picture->width, input->picture->height, area);
  g_assert_cmpuint (acuity_lane_mark (lane), ==, 1);
  put_input (&pass, 0, input);
  if (pass.aside.channels > 0)
    put_input (&pass, NETWORK_ASIDE, input);
  acuity_network_run (&pass);
  halves = g_new0 (guint16, value_count (output));
  if (backend->is_gpu)
    acuity_cuda_download (lane, output->data, halves, value_count (output) * sizeof *halves);
  g_assert_no_error (lane->error);
  for (gsize i = 0; i < value_count (output); i++)
    result->values[picture_index (output, i, backend->is_gpu ? 8 : 16, result)]
        = backend->is_gpu ? (float)value_of (halves[i]) : ((const float *)output->data)[i];
}

static double
root_mean_square (const Picture *picture)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (picture); i++)
    sum += (double)picture->values[i] * picture->values[i];
  return sqrt (sum / (double)picture_count (picture));
}

/* On the card, every layer's output is rounded to 11 bits. */
static void
check_network (const AcuityBackend *backend, const AcuityNetwork *network, int width, int height)
{
  g_auto (Input) input = input_new (width, height, network->layers->inputs, 0);
  g_autoptr (Picture) expected = reference (network, input.picture);
  g_autoptr (Picture) actual = picture_new (expected->width, expected->height, expected->channels);
  const double size = root_mean_square (expected);

  run_engine (network, backend, &input, (AcuityRect){ 0, 0, actual->width, actual->height }, 2,
              actual);
  g_assert_cmpfloat (size, >, 0);
  assert_pictures_match (
      actual, expected,
      size * (backend->is_gpu ? 1e-4 + 1.5e-3 * sqrt (network->n_layers - 1) : 1e-4),
      backend->is_gpu ? 5e-4 : 0);
}

static void
check_records (const AcuityBackend *backend, const Record *records, int count, int width,
               int height)
{
  g_autoptr (GByteArray) file = file_new (records, count);
  AcuityNetwork network;

  acuity_network_init (&network, file->data);
  check_network (backend, &network, width, height);
  acuity_memory_give_back ();
}

static void
test_layers (const AcuityBackend *backend)
{
  static const Record alone[] = {
    { WIDE, 0, 0, 1, 16, 16 },          { WIDE, RELU, 0, 1, 48, 80 },
    { NETWORK_POINT, 0, 0, 1, 64, 48 }, { NETWORK_POINT, RELU, 0, 1, 32, 16 },
    { NETWORK_DOWN, 0, 0, 1, 64, 96 },  { NETWORK_DOWN, RELU, 0, 1, 32, 16 },
  };
  static const Record added[][2] = {
    { { NETWORK_POINT, 0, 0, 1, 32, 48 }, { WIDE, ADD, 0, 1, 32, 48 } },
    { { NETWORK_POINT, 0, 0, 1, 32, 32 }, { WIDE, ADD | RELU, 0, 1, 32, 32 } },
    { { NETWORK_DOWN, 0, 0, 1, 32, 64 }, { NETWORK_UP, 0, 1, 2, 64, 48 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (alone); i++)
    check_records (backend, &alone[i], 1, 22, 18);
  for (gsize i = 0; i < G_N_ELEMENTS (added); i++)
    check_records (backend, added[i], 2, 18, 10);
  check_records (backend, alone, 1, 1, 1);
  check_records (backend, alone, 1, 35, 37);
}

static void
test_u_net (const AcuityBackend *backend)
{
  check_records (backend, u_net, G_N_ELEMENTS (u_net), 4, 4);
  check_records (backend, u_net, G_N_ELEMENTS (u_net), 36, 20);
}

static void
test_areas (const AcuityBackend *backend)
{
  g_autoptr (GByteArray) file = file_new (u_net, G_N_ELEMENTS (u_net));
  AcuityNetwork network;

  acuity_network_init (&network, file->data);
  for (int turn = 0; turn < 2; turn++)
    {
      const int width = turn ? 8 : 104;
      const int height = turn ? 104 : 8;
      g_auto (Input) input = input_new (width, height, 16, 0);
      g_autoptr (Picture) whole = picture_new (width, height, 16);
      g_autoptr (Picture) pieced = picture_new (width, height, 16);

      run_engine (&network, backend, &input, (AcuityRect){ 0, 0, width, height }, 1, whole);
      /* Edges at every place in the grids. */
      for (int at = 0, next; at < 104; at = next)
        {
          next = at == 0 ? 33 : at < 72 ? at + 5 : 104;
          run_engine (&network, backend, &input,
                      turn ? (AcuityRect){ 0, at, 8, next - at }
                           : (AcuityRect){ at, 0, next - at, 8 },
                      3, pieced);
        }
      assert_pictures_match (pieced, whole, 0, 0);
    }
  acuity_memory_give_back ();
}

static void
test_margins (const AcuityBackend *backend)
{
  const AcuityNetwork *network = acuity_network_find ("photo-fast");
  const int margin = acuity_network_margin (network, backend);
  int widest = 0;

  for (int i = 0; i < 40; i++)
    {
      const AcuityRect area = { 200 + i, 300 - i, g_random_int_range (1, 60), 9 };
      g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
      AcuityNetworkPass pass;
      AcuityRect input;

      acuity_network_begin (&pass, network, lane, 800, 800, area);
      input = pass.input.rect;
      widest = MAX (widest, MAX (area.x - input.x, area.y - input.y));
      widest = MAX (widest, input.x + input.width - area.x - area.width);
      g_assert_cmpuint (g_array_index (lane->scratch, AcuityAllocation, 0).bytes, <=,
                        acuity_network_scratch_bytes (network, backend, area.width, 9, 1));
      g_clear_pointer (&lane, acuity_lane_release);
      acuity_memory_give_back ();
    }
  g_assert_cmpint (widest, ==, margin);
}

/* Both inputs get the same picture, each in its own rectangle. */
static void
test_aside (const AcuityBackend *backend)
{
  static const Record records[] = { { WIDE, 0, 0, 1, 16, 32 },
                                    { WIDE, RELU, 1, 2, 32, 32 },
                                    { WIDE, ADD, NETWORK_ASIDE, 2, 16, 32 },
                                    { WIDE, 0, 2, 1, 32, 16 } };
  g_autoptr (GByteArray) file = file_new (records, G_N_ELEMENTS (records));
  AcuityNetwork network;

  acuity_network_init (&network, file->data);
  check_network (backend, &network, 21, 18);
  g_assert_cmpint (acuity_network_aside_margin (&network, backend), >=, 2);
  g_assert_cmpint (acuity_network_aside_margin (&network, backend), <,
                   acuity_network_margin (&network, backend));
  acuity_memory_give_back ();
}

static void
test_no_overflow (const AcuityBackend *backend)
{
  g_autoptr (GByteArray) file = file_new (u_net, G_N_ELEMENTS (u_net));
  g_auto (Input) input = input_new (12, 12, 16, 16);
  g_autoptr (Picture) result = picture_new (12, 12, 16);
  AcuityNetwork network;

  acuity_network_init (&network, file->data);
  run_engine (&network, backend, &input, (AcuityRect){ 0, 0, 12, 12 }, 1, result);
  g_assert_cmpfloat (root_mean_square (result), >, 1e4);
  for (gsize i = 0; i < picture_count (result); i++)
    g_assert_cmpfloat (fabsf (result->values[i]), <=, backend->is_gpu ? 65504 : 1e7);
  acuity_memory_give_back ();
}

static void
test_weights_are_kept (const AcuityBackend *backend)
{
  const AcuityPool pool = acuity_backend_pool (backend);
  const gsize before = acuity_memory_used (pool);
  const gsize room = acuity_memory_room (pool);

  check_network (backend, acuity_network_find ("photo-meter"), 16, 8);
  g_assert_cmpuint (acuity_memory_used (pool), >, before + 500000);
  g_assert_cmpuint (acuity_memory_room (pool), ==, room);
  acuity_memory_give_back ();
  g_assert_cmpuint (acuity_memory_used (pool), ==, before);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("layers", test_layers);
  tests_add_for_backends ("u-net", test_u_net);
  tests_add_for_backends ("areas", test_areas);
  tests_add_for_backends ("margins", test_margins);
  tests_add_for_backends ("aside", test_aside);
  tests_add_for_backends ("no-overflow", test_no_overflow);
  tests_add_for_backends ("weights-are-kept", test_weights_are_kept);
  return g_test_run ();
}
