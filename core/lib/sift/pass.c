#include "core/lib/sift/pass.h"

#include "core/tiler.h"

/* Tiles are whole words of the hidden pixels, and whole samples of the next octave. */
#define TILE_STEP 32

/* The side of a tile, in samples of the first octave. */
#define CPU_TILE 640
#define GPU_TILE 1024
/* A launch has a limit on its rows of blocks. */
#define MAX_TILE_HEIGHT 65536

/* Lists start with room for one spot in this many samples, which is more than photos need. */
#define SAMPLES_A_SPOT 64
/* Room for descriptors grows in steps, since each growth stalls the card. */
#define DESCRIPTOR_STEP 8192

typedef struct
{
  AcuityPlan plan;
  AcuitySiftSearch *search;
  const AcuitySiftInput *input;
  AcuitySiftOctaves octaves;
  AcuitySiftInput *next; /* NULL for the last pass. */
  const AcuityFormat *next_format;
  GMutex *lock;
} Pass;

/* ---- One tile ---- */

static int
usual_room (const Pass *pass, int width, int height)
{
  AcuityRect first
      = acuity_sift_octave_rect (&pass->octaves, (AcuityRect){ 0, 0, width, height }, 0);

  return (int)((gsize)first.width * first.height / SAMPLES_A_SPOT) + 16;
}

/* Extrema where `from` is NULL, or else their orientations. A list that overflows is made again,
 * with room for all. */
static AcuitySiftList
list_spots (AcuityLane *lane, const AcuitySiftPyramid *pyramid, const AcuitySiftList *from,
            int room)
{
  const AcuitySiftStages *stages = acuity_sift_stages (lane->backend);
  guint mark = acuity_lane_mark (lane);
  AcuitySiftList list = { NULL, room };

  do
    {
      room = list.count;
      acuity_lane_rewind (lane, mark);
      list.spots = acuity_lane_scratch (lane, room * sizeof *list.spots);
      list.count = from ? stages->orient (lane, pyramid, *from, list)
                        : stages->detect (lane, pyramid, list);
    }
  while (list.count > room && acuity_lane_ok (lane));
  return list;
}

static AcuityKeypoint
in_picture (const Pass *pass, const AcuitySiftTile *built, const AcuitySiftSpot *spot)
{
  AcuityRect held = built->held[spot->octave];
  AcuityRect bounds = pass->search->bounds;
  double step = 0.5 * (1 << (pass->input->octave + spot->octave + 1));
  float angle = spot->turns * ACUITY_TURN;

  return (AcuityKeypoint){
    .x = (float)((held.x + spot->x + (double)spot->dx) * step + bounds.x + 0.5),
    .y = (float)((held.y + spot->y + (double)spot->dy) * step + bounds.y + 0.5),
    .scale = (float)(spot->sigma * step),
    .angle = angle < 2 * G_PI ? angle : 0.0F,
    .response = spot->response,
  };
}

static void
collect (const Pass *pass, AcuityLane *lane, const AcuitySiftTile *built, AcuitySiftList list)
{
  const AcuitySiftStages *stages = acuity_sift_stages (lane->backend);
  AcuitySiftSearch *search = pass->search;
  AcuityDescriptor kind = search->settings->descriptor;
  gsize size = search->describe ? acuity_descriptor_size (kind) : 0;
  guint8 *descriptors
      = acuity_lane_scratch (lane, size * acuity_round_up (list.count, DESCRIPTOR_STEP));
  AcuitySiftSpot *spots
      = acuity_lane_host_buffer (lane, ACUITY_HOST_OUTPUT, list.count * sizeof *spots);
  AcuitySiftBatch *batch
      = spots ? acuity_sift_batch_new (search->arena, list.count, size, &lane->error) : NULL;

  if (!batch)
    return;
  stages->fetch (lane, list.spots, spots, list.count * sizeof *spots);
  if (search->describe)
    stages->describe (lane, &built->pyramid, list, kind, descriptors);
  for (int i = 0; i < list.count && acuity_lane_ok (lane); i++)
    acuity_sift_batch_set (batch, i, in_picture (pass, built, &spots[i]));
  if (search->describe)
    stages->fetch (lane, descriptors, batch->descriptors, size * list.count);

  g_mutex_lock (pass->lock);
  g_ptr_array_add (search->batches, batch);
  g_mutex_unlock (pass->lock);
}

static void
hand_on (const Pass *pass, AcuityLane *lane, const AcuitySiftTile *built, AcuityRect tile)
{
  AcuityRect rect = acuity_sift_octave_rect (&pass->octaves, tile, pass->octaves.rules.n_octaves);
  AcuityImage level = acuity_sift_next_level (&pass->octaves, lane, built, tile);

  acuity_pack_from (lane, &level, pass->next_format,
                    acuity_surface_peek (&pass->next->source, rect));
}

static void
search_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *own_tile)
{
  const AcuityRect in_source = own_tile->rect;
  const AcuityImage input = acuity_tile_unpack (plan, lane, own_tile, 0);
  const Pass *pass = (const Pass *)plan;
  const AcuitySiftHidden *hidden = &pass->search->hidden;
  AcuityRect tile = { in_source.x - pass->input->rect.x, in_source.y - pass->input->rect.y,
                      in_source.width, in_source.height };
  AcuityRect padded = acuity_rect_grow (tile, plan->margins);
  int room = usual_room (pass, tile.width, tile.height);
  AcuitySiftTile built;
  AcuitySiftList extrema;
  AcuitySiftList spots;

  if (acuity_lane_ok (lane))
    acuity_sift_build_pyramid (&pass->octaves, lane, &input, padded, tile, &built);
  if (!acuity_lane_ok (lane))
    return;
  extrema = list_spots (lane, &built.pyramid, NULL, room);
  spots = list_spots (lane, &built.pyramid, &extrema, MAX (room, extrema.count / 2 * 3));
  if (spots.count > 0)
    collect (pass, lane, &built, spots);

  if (pass->next)
    hand_on (pass, lane, &built, tile);
  if (hidden->words && pass->input->start != ACUITY_SIFT_FROM_LEVEL)
    {
      AcuityImage own = acuity_sift_view (&input, padded, tile, 0);

      acuity_sift_stages (lane->backend)
          ->mark_hidden (lane, &own, hidden->words + tile.y * hidden->pitch + tile.x / 32,
                         hidden->pitch);
    }
}

/* ---- The plan ---- */

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Pass *pass = (const Pass *)plan;
  gsize spot_bytes
      = 2 * sizeof (AcuitySiftSpot) + acuity_descriptor_size (pass->search->settings->descriptor);

  return acuity_sift_pyramid_bytes (&pass->octaves, width, height)
         + spot_bytes * usual_room (pass, width, height);
}

static void
take_octaves (Pass *pass, int count)
{
  const AcuitySiftInput *input = pass->input;

  acuity_sift_octaves_init (&pass->octaves, pass->search->settings, input->start, input->rect.width,
                            input->rect.height, count);
}

static gsize
next_bytes (const Pass *pass)
{
  AcuityRect whole = { 0, 0, pass->octaves.width, pass->octaves.height };
  AcuityRect rect = acuity_sift_octave_rect (&pass->octaves, whole, pass->octaves.rules.n_octaves);

  return sizeof (float) * rect.width * rect.height;
}

/* Tiles of equal size, none over `most`. */
static int
even_tile (int length, int most)
{
  return acuity_round_up (acuity_even_part (length, most), TILE_STEP);
}

/* One tile takes all octaves and needs no margins. The card gets a whole picture whenever it fits,
 * but not after tiles, whose lanes still hold their memory. */
static gboolean
plan_one_tile (Pass *pass, const AcuityJob *job, int count, int side)
{
  AcuityRect rect = pass->input->rect;
  gsize pixels = (gsize)rect.width * rect.height;
  gboolean is_gpu = pass->plan.backend->is_gpu;
  gboolean may_be_large = is_gpu && pass->input->start != ACUITY_SIFT_FROM_LEVEL;

  if (job->tile_width && (rect.width > job->tile_width || rect.height > job->tile_height))
    return FALSE;
  if (rect.height > MAX_TILE_HEIGHT || (pixels > (gsize)side * side && !may_be_large))
    return FALSE;
  take_octaves (pass, MIN (count, ACUITY_SIFT_MAX_OCTAVES));
  if (scratch_bytes (&pass->plan, rect.width, rect.height)
          + pixels * 2 * sizeof (float) * pass->plan.inputs->format->channels
      > (is_gpu ? job->card_cap : job->host_cap))
    return FALSE;
  pass->plan.blocks = rect;
  pass->plan.tile_width = rect.width;
  pass->plan.tile_height = rect.height;
  return TRUE;
}

/* A second octave doubles the margins, and leaves a quarter as much to the next pass. That pays
 * where it has to cross the bus, or would take too much memory. */
static void
plan_tiles (Pass *pass, const AcuityJob *job, int count, int side)
{
  AcuityRect rect = pass->input->rect;
  int margin;

  take_octaves (pass, 1);
  if (count > 1 && (pass->plan.backend->is_gpu || next_bytes (pass) > job->host_cap / 4))
    take_octaves (pass, 2);
  margin = pass->octaves.input_margin;
  side = MAX (side, 4 * margin);
  pass->plan.margins = acuity_margins_all (margin);
  pass->plan.blocks = (AcuityRect){ rect.x, rect.y, TILE_STEP, TILE_STEP };
  pass->plan.tile_width = even_tile (rect.width, side);
  pass->plan.tile_height = even_tile (rect.height, side);
}

/* ---- The run ---- */

static gboolean
start_next (Pass *pass, AcuitySiftInput *next, GError **error)
{
  AcuityRect whole = { 0, 0, pass->octaves.width, pass->octaves.height };
  int done = pass->octaves.rules.n_octaves;
  gpointer memory = acuity_sift_arena_take (pass->search->arena, next_bytes (pass), error);

  *next = (AcuitySiftInput){
    .format = pass->next_format->stored,
    .rect = acuity_sift_octave_rect (&pass->octaves, whole, done),
    .start = ACUITY_SIFT_FROM_LEVEL,
    .octave = pass->input->octave + done,
  };
  next->source
      = acuity_surface_for_memory (memory, next->rect.width, next->rect.height, sizeof (float));
  pass->next = next;
  pass->search->held_bytes += next_bytes (pass);
  return memory != NULL;
}

static gboolean
start_hidden (AcuitySiftSearch *search, GError **error)
{
  search->hidden
      = (AcuitySiftHidden){ search->bounds, NULL, acuity_divide_up (search->bounds.width, 32) };
  search->hidden.words
      = acuity_sift_arena_take (search->arena, acuity_sift_hidden_bytes (&search->hidden), error);
  search->held_bytes += acuity_sift_hidden_bytes (&search->hidden);
  return search->hidden.words != NULL;
}

/* An octave is three quarters of the work that is left. */
static double
share_of_progress (const Pass *pass)
{
  return (1 - pass->search->progress)
         * (pass->next ? 1 - pow (0.25, pass->octaves.rules.n_octaves) : 1);
}

gboolean
acuity_sift_pass_run (AcuitySiftSearch *search, const AcuitySiftInput *input, AcuitySiftInput *next,
                      GError **error)
{
  static GMutex lock;
  g_autoptr (AcuityFormat) format = acuity_format_new (input->format, ACUITY_SPACE_PERCEPTUAL);
  g_autoptr (AcuityFormat) floats
      = acuity_format_new (babl_format ("Y' float"), ACUITY_SPACE_PERCEPTUAL);
  AcuitySurface source = input->source;
  Pass pass = {
    { search->backend, .inputs = &(AcuityPlaced){ &source, format }, .n_inputs = 1,
      .padding = ACUITY_PAD_NONE, .scratch_bytes = scratch_bytes, .compute = search_tile },
    search,
    input,
    .next_format = floats,
    .lock = &lock,
  };
  int count = acuity_sift_count_octaves (input->start, input->rect.width, input->rect.height);
  int side = (search->backend->is_gpu ? GPU_TILE : CPU_TILE)
             / (input->start == ACUITY_SIFT_FROM_DOUBLED ? 2 : 1);
  AcuityStretch stretch = { search->job, search->progress };
  AcuityJob job = acuity_job_for_stretch (&stretch);

  if (!plan_one_tile (&pass, &job, count, side))
    plan_tiles (&pass, &job, count, side);
  if (count > pass.octaves.rules.n_octaves && !start_next (&pass, next, error))
    return FALSE;
  if (input->start != ACUITY_SIFT_FROM_LEVEL && (format->has_alpha || !format->curve)
      && !start_hidden (search, error))
    return FALSE;

  job.host_cap -= MIN (search->held_bytes, job.host_cap / 4 * 3);
  /* A lane keeps the larger of the passes' buffers, of each kind. */
  if (pass.next || input->start == ACUITY_SIFT_FROM_LEVEL)
    job.card_cap -= job.card_cap / 8;
  /* The card has few lanes, and waits while they copy. */
  if (search->backend->is_gpu)
    source.copy_threads = job.threads / 4;
  stretch.share = share_of_progress (&pass);
  if (!acuity_tiler_run (&pass.plan, NULL, &input->rect, 1, &job, error))
    return FALSE;
  search->progress += stretch.share;
  return TRUE;
}
