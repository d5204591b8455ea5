/* Preloaded in place of the clock by which babl times its conversions. Every one then takes equally
 * long, and the first that is exact enough wins, however busy the machine is. */

__attribute__ ((visibility ("default"))) long babl_ticks (void);

long
babl_ticks (void)
{
  static _Thread_local long ticks;

  return ++ticks;
}
