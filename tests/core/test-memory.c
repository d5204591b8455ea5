/* The process's budget. Memory that is counted here is never touched. */
#include "tests/core/support.h"

#define MIB ((gsize)1 << 20)

static void
leave_an_idle_lane (gsize bytes)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (acuity_cpu_backend ());

  g_assert_nonnull (acuity_lane_scratch (lane, bytes));
}

static void
test_room (void)
{
  const gsize room = acuity_memory_room (ACUITY_POOL_HOST);

  leave_an_idle_lane (20 * MIB);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, 20 * MIB);
  g_assert_cmpuint (acuity_memory_room (ACUITY_POOL_HOST), ==, room);

  acuity_memory_take (ACUITY_POOL_HOST, 300 * MIB);
  g_assert_cmpuint (acuity_memory_room (ACUITY_POOL_HOST), ==, room - 300 * MIB);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, 320 * MIB);

  /* Now the idle lane gives way, and tiles still have some room. */
  acuity_memory_take (ACUITY_POOL_HOST, room);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, room + 300 * MIB);
  g_assert_cmpuint (acuity_memory_room (ACUITY_POOL_HOST), >=, 64 * MIB);
  acuity_memory_return (ACUITY_POOL_HOST, room + 300 * MIB);
}

static void
test_scratch_shrinks_when_memory_is_short (void)
{
  const gsize resident = acuity_memory_room (ACUITY_POOL_HOST);
  AcuityLane *lane;

  leave_an_idle_lane (20 * MIB);
  lane = acuity_lane_acquire (acuity_cpu_backend ());
  acuity_lane_scratch (lane, MIB);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, 20 * MIB);

  acuity_memory_take (ACUITY_POOL_HOST, resident);
  acuity_lane_rewind (lane, 0);
  acuity_lane_scratch (lane, MIB);
  acuity_memory_return (ACUITY_POOL_HOST, resident);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, MIB);
  acuity_lane_release (lane);
  acuity_memory_give_back ();
}

static void
test_empty_scratch_in_place_of_a_large_one (const AcuityBackend *backend)
{
  const AcuityPool pool = acuity_backend_pool (backend);
  const gsize resident = acuity_memory_room (pool);
  AcuityLane *lane = acuity_lane_acquire (backend);

  acuity_lane_scratch (lane, 20 * MIB);
  acuity_lane_rewind (lane, 0);
  acuity_memory_take (pool, resident);
  acuity_lane_scratch (lane, 0);
  acuity_memory_return (pool, resident);
  g_assert_no_error (lane->error);
  acuity_lane_release (lane);
  acuity_memory_give_back ();
}

static void
drop (AcuityPool pool, gpointer kept)
{
  g_clear_pointer ((gpointer *)kept, acuity_host_release);
}

static void
test_keepers (void)
{
  gpointer kept = acuity_host_allocate (MIB, NULL);

  acuity_memory_add_keeper (drop, (gpointer)&kept);
  acuity_memory_give_back ();
  g_assert_null (kept);

  kept = acuity_host_allocate (MIB, NULL);
  acuity_memory_remove_keeper ((gpointer)&kept);
  acuity_memory_give_back ();
  g_assert_nonnull (kept);
  acuity_host_release (kept);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, 0);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/room", test_room);
  g_test_add_func ("/scratch-shrinks", test_scratch_shrinks_when_memory_is_short);
  g_test_add_func ("/keepers", test_keepers);
  tests_add_for_backends ("empty-scratch", test_empty_scratch_in_place_of_a_large_one);
  return g_test_run ();
}
