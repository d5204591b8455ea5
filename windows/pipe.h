/* What passes through the named pipe between acuity-batch.exe and the plug-in. The command sends
 * its arguments, each after a mark, and then a zero byte. The plug-in sends texts, each after its
 * kind. All are in UTF-8, and end with a zero byte. */
#pragma once

#define ACUITY_PIPE_VARIABLE "ACUITY_BATCH_LIFELINE"

enum
{
  ACUITY_PIPE_ARGUMENT = 'a',
  ACUITY_PIPE_OUTPUT = 'o',
  ACUITY_PIPE_ERROR = 'e',
  ACUITY_PIPE_STATUS = 's', /* A digit. */
};
