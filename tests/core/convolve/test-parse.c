/* Kernel text as people have it, and as they get it wrong. */
#include "core/error.h"
#include "core/filters/convolve/parse.h"
#include "tests/core/reference.h"

#include <glib/gstdio.h>
#include <locale.h>
#ifdef __linux__
#include <sys/resource.h>
#endif

static const double sample[] = { 0.0625, -0.5, 1, 2, 0, 0.25 };

/* Each is `sample`, three wide. */
static const char *const spellings[] = {
  "0.0625 -0.5 1\n2 0 0.25",
  "\n\n  0.0625   -.5  +1. \n\n\n  2 0 0.25  \n\n",
  "# 2 rows, 3 columns\n6.250000000000000000e-02 -5.0e-01 1e+00\n2e+00 0e+00 2.5e-01\n# end\n",
  "```text\n0.0625 -0.5 1\n2 0 0.25\n```",
  "0.0625 -0.5 1 # first [1]\n2 0 0.25 // second",
  "1/16 -1/2 1\n2 0 1/4",
  "1/16, -1/2, 1\n2, 0, 1 / 4",
  "0.0625 \u22120.5\u00A01\r2 0 0.25\r",
  "\uFEFF0.0625,-0.5,1\r\n2,0,0.25\r\n",
  ",,,,\n0.0625,-0.5,1,,\n\n2,0,0.25,,\n,,,,\n",
  "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.0625,-0.5,1\n\"2\",2,0,0.25\n",
  "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";0,0625;-0,5;1\n\"2\";2;0;0,25\n",
  "\"V1\" \"V2\" \"V3\"\n\"1\" 0.0625 -0.5 1\n\"2\" 2 0 0.25\n",
  "\"1\",0.0625,-0.5,1\n\"2\",2,0,0.25\n",
  "      V1   V2   V3\n1 0.0625 -0.5 1.00\n2 2.0000  0.0 0.25\n",
  ",0,1,2\n0,0.0625,-0.5,1.0\n1,2.0,0.0,0.25\n",
  "\t0\t1\t2\r\n0\t0.0625\t-0.5\t1.0\r\n1\t2.0\t0.0\t0.25\r\n",
  "        0    1     2\n0  0.0625 -0.5  1.00\n1  2.0000  0.0  0.25",
  "My kernel,,,\n,,,\n,,left,mid,right\n,up,0.0625,-0.5,1\n,down,2,0,0.25",
  "row,a,b,c\nup,0.0625,-0.5,1\ndown,2,0,0.25",
  ";-1;0;1\n-1;0,0625;-0,5;1\n0;2;0;0,25",
  "####\n### Blur, 2 rows\n#A,B,C\n#1,2,3\n0.0625,-0.5,1 ## first\n2,0,0.25\n########",
  ",0.0625,-0.5,1\n,2,0,0.25",
  "\"0.0625\",\"-0.5\",\"1\"\n\"2\",\"0\",\"0.25\"",
  "\"0,0625\",\"-0,5\",1\n2,0,\"0,25\"",
  "0,0625;-0,5;1\r\n2;0;0,25\r\n",
  "sep=;\n0,0625; -0,5; 1;\n2; 0; 0,25;\n;;;",
  "0.0625;-0.5;1\n2;0;0.25",
  "6,25E-02\t-0,5\t1\n2\t0\t0,25",
  "0.0625\t-0.5\t1\t\n2\t0\t0.25\t\n",
  "0,0625 -0,5 1\n2 0 0,25",
  "| 0.0625 | -0.5 | 1 |\n| 2 | 0 | 0.25 |",
  "My kernel\n0.0625 -0.5 1\n2 0 0.25",
  "Blur (3 taps), sigma 1.5; version [2]\n\na,b,c\n0.0625,-0.5,1\n2,0,0.25",
  "Kernel 7\n0.0625 -0.5 1\n2 0 0.25",
  "3x2 Schärfe;;\n0,0625;-0,5;1\n2;0;0,25",
  "[0.0625 -0.5 1; 2 0 0.25]",
  "% MATLAB\nk = [0.0625, -0.5, ...\n 1;  % first row\n 2, 0, 0.25];",
  "h = [0.0625 -0.5 1\n     2 0 0.25]",
  "[1 -8 16; 32 0 4] / 16",
  "K = (1/16) * [1 -8 16; 32 0 4];",
  "0.0625 -0.5 1;\n2 0 0.25;",
  "[[0.0625, -0.5, 1], [2, 0, 0.25]]",
  "[0.0625, -0.5, 1],\n[2, 0, 0.25],",
  "import numpy as np\nk = np.array([\n  [1, -8, 16],\n  [32, 0, 4],\n], dtype=np.float32) / 16.0",
  "array([[ 0.0625, -0.5,\n  1.],\n [2., 0., 0.25]])",
  "[[ 0.0625 -0.5     1.    ]\n [ 2.      0.      0.25  ]]",
  "((0.0625, -0.5, 1), (2, 0, 0.25))",
  "float k[2][3] = {{0.0625f, -0.5f, 1.f}, {2, 0, .25f}};",
  "3x2: 0.0625,-0.5,1 2,0,0.25",
  "'3x2+1+0:\n 0.0625 -0.5 1\n 2 - 0.25'",
  "0.0625,-0.5,1;2,0,0.25",
  "(0.0625,-0.5,1;2,0,0.25)",
  "0.0625 -0.5 1; 2 0 0.25",
};

static const char *const mistakes[][2] = {
  { "1 2 3\n4 5", "row 2 has 2 values, row 1 has 3" },
  { "1,2,3;4,5", "row 2 has 2 values, row 1 has 3" },
  { "Title\n1;2\n\n3;4\n5", "row 3 has 1 value, row 1 has 2" },
  { "[[1, 2], [3, 4, 5]]", "row 2 has 3 values, row 1 has 2" },
  { "1 2\n3 four", "row 2, value 2: \"four\"" },
  { "x 2 3\n4 5 6", "row 1, value 1: \"x\"" },
  { "1 x y\n4 5 6", "row 1, value 2: \"x\"" },
  { "1 2\n3 4\nThe end", "row 3, value 1: \"The\"" },
  { "about 1,2,3\n4,5,6", "row 1, value 1: \"about 1\"" },
  { "about 1\n2\n3", "row 1, value 1" },
  { "hello", "row 1, value 1: \"hello\"" },
  { "1,,3\n4,5,6", "row 1, value 2 is empty" },
  { "1\t2\t3\n\t5\t6", "row 2, value 1 is empty" },
  { "#DIV/0!,2\n3,4", "row 1, value 1" },
  { "###,0.2\n3,4\n5,6", "row 1, value 1: \"###\" is what a spreadsheet shows" },
  { "1\t###\n3\t###", "row 1, value 2: \"###\"" },
  { "###;###\n3;4", "row 1, value 1: \"###\"" },
  { "1 2\n### 4\n5 6", "row 2, value 1: \"###\"" },
  { "1,2\n\"###\",4\n5,6", "row 2, value 1: \"###\"" },
  { "1;2\n#WERT!;4\n5;6", "row 2, value 1: \"#WERT!\"" },
  { "a,b,c\nNA,1,2\nNA,3,4", "row 1, value 1: \"NA\"" },
  { "# Sobel\n1,2,1\n,,\n-1,-2,-1", "line 3: \",,\" may be a row of zeros" },
  { "1\t2\t1\n\t\t\n-1\t-2\t-1", "line 2" },
  { "0,1,2\n1,2,1\n2,4,2\n1,2,1", "line 1: \"0,1,2\" may be column numbers" },
  { "0,1,2\n0.25,0.5,0.25", "column numbers" },
  { "0,1,2\n0.5,1.0,0.5\n0.5,1.0,0.5", "column numbers" },
  { "1;2;3\n1;2;1\n2;4;2\n1;2;1", "column numbers" },
  { "0,1,2,1\n1,2,4,2\n2,1,2,1", "line 1: \"0\" may be a row's name" },
  { "index,a,b,c\n1,1,2,1\n2,2,4,2\n3,1,2,1", "line 2: \"1\" may be a row's name" },
  { ",a,b\n10,1,2\n20,3,4", "line 2: \"10\" may be a row's name" },
  { ",2,3\n4,5,6", "row 2 has 3 values, row 1 has 2" },
  { "256\t1,024\t256\n1,024\t4,096\t1,024", "line 1: \"1,024\" may have a thousands separator" },
  { "1,2\n3,\"-4,096\"", "line 2: \"-4,096\" may have a thousands" },
  { "256;256\n1.024;256", "line 2: \"1.024\" may have a thousands" },
  { "1\u00A0024\t2\n1\u00A0024\t2", "line 1: \"1 024\" may be one number or two" },
  { "1,2\n(3),(4)", "row 2, value 1: \"(3)\"" },
  { "50 % 50 %", "row 1, value 2" },
  { "nan nan\n1 2", "row 1, value 1" },
  { "1 1e999", "row 1, value 2" },
  { "1/0 2", "row 1, value 1" },
  { "1 0x10", "row 1, value 2" },
  { "1.234,5;2\n3;4", "row 1, value 1" },
  { "[[1 2 ... 9]]", "row 1, value 3" },
  { "[1 2; 3 4", "not closed" },
  { "[1 2; 3 4]'", "beside the brackets" },
  { "-[1 2; 3 4]", "row 1, value 1" },
  { "scale * [1 2; 3 4]", "beside the brackets" },
  { "[1 2] / 0", "no finite number" },
  { "3x3: 1,2,3,4", "calls for 9 values, but there are 4" },
  { "3x1+0+0: 1,2,3", "origin" },
  { "5000x5000: 1", "4095" },
  { "0,2;0,5;0,2", "decimal commas" },
  { "1;2;1", "a row or a column" },
  { "", "empty" },
  { "# only a comment\n", "empty" },
  { "Sch\xE4rfe\n1 2", "save it as UTF-8" },
};

static void
assert_parses (const char *text, int width, const double *values, gsize count, gboolean as_row)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (AcuityKernel) kernel = as_row ? acuity_kernel_parse_row (text, &error)
                                           : acuity_kernel_parse (text, strlen (text), &error);

  if (!kernel || kernel->width != width || acuity_kernel_count (kernel) != count
      || memcmp (kernel->values, values, count * sizeof *values) != 0)
    g_test_fail_printf ("\"%s\" gave: %s", text,
                        kernel ? acuity_kernel_to_text (kernel) : error->message);
}

static void
assert_refused (const char *text, gsize length, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (AcuityKernel) kernel = acuity_kernel_parse (text, length, &error);

  if (kernel || !strstr (error->message, cause))
    g_test_fail_printf ("\"%.50s\" gave: %s", text,
                        kernel ? acuity_kernel_to_text (kernel) : error->message);
}

static void
test_spellings (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    assert_parses (spellings[i], 3, sample, G_N_ELEMENTS (sample), FALSE);
}

static void
test_commas (void)
{
  static const double counted[] = { 1, 2, 3, 4 };
  static const double binomial[] = { 0.25, 0.5, 0.25 };

  assert_parses ("1,2;3,4", 2, counted, 4, FALSE);
  assert_parses ("1,2\n3,4", 2, counted, 4, FALSE);
  assert_parses ("\"1\",\"2\"\n\"3\",\"4\"", 2, counted, 4, FALSE);
  assert_parses ("1,2,3,4", 4, counted, 4, FALSE);
  assert_parses ("2: 1,2,3,4", 2, counted, 4, FALSE);
  assert_parses ("[1;2;3;4]", 1, counted, 4, FALSE);
  assert_parses ("0,1;1,0", 2, (double[]){ 0, 1, 1, 0 }, 4, FALSE);
  assert_parses ("0,25;0,5;0,25", 3, binomial, 3, FALSE);
  assert_parses ("0,25\n0,5\n0,25", 1, binomial, 3, FALSE);
  assert_parses ("0,25 0,5 0,25", 3, binomial, 3, FALSE);

  assert_parses ("1;2;3;4", 4, counted, 4, TRUE);
  assert_parses ("1\n2\n3\n4", 4, counted, 4, TRUE);
  assert_parses ("1,2", 2, counted, 2, TRUE);
  assert_parses ("1,5;2,5", 2, (double[]){ 1.5, 2.5 }, 2, TRUE);
  assert_parses (" ", 1, counted, 1, TRUE);
}

/* Each looks like one of the mistakes, but can be read in one way only. */
static void
test_near_misses (void)
{
  static const double diagonal[] = { 0, 1, 2, -1, 0, 1, -2, -1, 0 };
  static const double products[] = { 1, 2, 3, 2, 4, 6, 3, 6, 9 };
  static const double tall[] = { 0, 1, 1, 2, 2, 4 };
  static const double eighths[] = { 1.125, 0.5, 2, 20 };

  assert_parses ("0,1,2\n-1,0,1\n-2,-1,0", 3, diagonal, 9, FALSE);
  assert_parses ("0,1,2\n,,\n-1,0,1\n,,\n-2,-1,0", 3, diagonal, 9, FALSE);
  assert_parses ("a,b,c\n1,2,3\n2,4,6\n3,6,9", 3, products, 9, FALSE);
  assert_parses ("My kernel\n1 2 3\n2 4 6\n3 6 9", 3, products, 9, FALSE);
  assert_parses ("0 1\n1 2\n2 4", 2, tall, 6, FALSE);
  assert_parses ("[0,1\n1,2\n2,4]", 2, tall, 6, FALSE);
  assert_parses ("1,125;0,5\n2;20", 2, eighths, 4, FALSE);
  assert_parses ("1.125\t0.5\n2\t20", 2, eighths, 4, FALSE);
  assert_parses ("1,1250\t1/2\n2\t20", 2, eighths, 4, FALSE);
}

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
/* With no room for the text, and then with room for it but not for its weights. */
static void
test_little_memory (void)
{
  const gsize length = (gsize)2 * 2000 * 2000;
  g_autofree char *text = g_malloc (length);
  g_autofree char *path = NULL;
  g_autoptr (GFile) file = NULL;
  struct rlimit usual;

  for (gsize i = 0; i < length; i += 2)
    {
      text[i] = '7';
      text[i + 1] = (i + 2) % 4000 ? ' ' : '\n';
    }
  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (g_file_set_contents (path, text, (gssize)length, NULL));
  file = g_file_new_for_path (path);
  g_assert_true (g_file_query_exists (file, NULL));
  g_assert_no_errno (getrlimit (RLIMIT_AS, &usual));
  for (int round = 0; round < 4; round++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *pages = NULL;
      AcuityKernel *kernel;
      struct rlimit low = usual;

      g_assert_true (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
      low.rlim_cur = g_ascii_strtoull (pages, NULL, 10) * sysconf (_SC_PAGESIZE)
                     + (round < 2 ? length / 4 : 2 * length);
      g_assert_no_errno (setrlimit (RLIMIT_AS, &low));
      kernel = round % 2 ? acuity_kernel_load (file, &error)
                         : acuity_kernel_parse (text, length, &error);
      g_assert_no_errno (setrlimit (RLIMIT_AS, &usual));
      g_assert_null (kernel);
      g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY);
    }
  g_unlink (path);
}
#endif

static void
test_mistakes (void)
{
  static const char utf16[] = "\xFF\xFE"
                              "1\0 \0"
                              "2\0";

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    assert_refused (mistakes[i][0], strlen (mistakes[i][0]), mistakes[i][1]);
  assert_refused (utf16, sizeof utf16 - 1, "save it as UTF-8");
  assert_refused (utf16 + 2, sizeof utf16 - 3, "save it as UTF-8");
}

static void
test_limits (void)
{
  for (const char *gap = " \n"; *gap; gap++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      g_autoptr (AcuityKernel) kernel = NULL;

      for (int i = 0; i < ACUITY_KERNEL_MAX_SIZE; i++)
        g_string_append_printf (text, "1%c", *gap);
      kernel = acuity_kernel_parse (text->str, text->len, NULL);
      g_assert_cmpuint (acuity_kernel_count (kernel), ==, ACUITY_KERNEL_MAX_SIZE);
      g_string_append (text, "1");
      assert_refused (text->str, text->len, "more than 4095");
    }
}

static void
test_round_trip (void)
{
  for (int round = 0; round < 200; round++)
    {
      g_autoptr (AcuityKernel) kernel
          = kernel_new_random (g_random_int_range (1, 5), g_random_int_range (1, 5), -1, FALSE);
      g_autofree char *text = NULL;

      acuity_kernel_scale (kernel, pow (10, g_random_int_range (-30, 30)));
      text = acuity_kernel_to_text (kernel);
      assert_parses (text, kernel->width, kernel->values, acuity_kernel_count (kernel), FALSE);
    }
}

static void
test_decimal_comma_locale (void)
{
  if (!setlocale (LC_NUMERIC, "de_DE.UTF-8"))
    {
      g_test_skip ("The locale de_DE.UTF-8 is not installed.");
      return;
    }
  test_spellings ();
  test_commas ();
  test_round_trip ();
  g_assert_nonnull (setlocale (LC_NUMERIC, "C"));
}

/* Any text gives a sound kernel or a sound message; the sanitizers watch for the rest. */
static void
test_fuzz (void)
{
  static const char alphabet[] = "0123456789 \t\n\r,;.:/*+-eExf[](){}\"'#%|=\xC2\xA0\xE2";

  for (int round = 0; round < (g_test_slow () ? 5000000 : 100000); round++)
    {
      g_autoptr (GString) text = g_string_new (spellings[round % G_N_ELEMENTS (spellings)]);
      g_autoptr (GError) error = NULL;
      g_autoptr (AcuityKernel) kernel = NULL;

      for (int edits = g_random_int_range (1, 7); edits > 0; edits--)
        {
          int at = g_random_int_range (0, (int)text->len + 1);

          if (g_random_boolean ())
            g_string_insert_c (text, at, alphabet[g_random_int_range (0, sizeof alphabet - 1)]);
          else
            g_string_erase (text, at, g_random_int_range (0, MIN ((int)text->len - at, 9) + 1));
        }
      kernel = round % 5 ? acuity_kernel_parse (text->str, text->len, &error)
                         : acuity_kernel_parse_row (text->str, &error);
      g_assert_true ((kernel == NULL) == (error != NULL));
      g_assert_true (kernel
                         ? acuity_kernel_count (kernel) > 0 && !isnan (acuity_kernel_mass (kernel))
                         : g_utf8_validate (error->message, -1, NULL));
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/spellings", test_spellings);
  g_test_add_func ("/commas", test_commas);
  g_test_add_func ("/near-misses", test_near_misses);
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
  g_test_add_func ("/little-memory", test_little_memory);
#endif
  g_test_add_func ("/mistakes", test_mistakes);
  g_test_add_func ("/limits", test_limits);
  g_test_add_func ("/round-trip", test_round_trip);
  g_test_add_func ("/decimal-comma-locale", test_decimal_comma_locale);
  g_test_add_func ("/fuzz", test_fuzz);
  return g_test_run ();
}
