# shellcheck shell=bash
# Sourced by ./run and .ci/run: times the phases of a long run, and lets them overlap.

# phase NAME COMMAND...: ends with a line that gives its times. The subshell keeps out those
# of a job that ends meanwhile.
phase() (
  TIMEFORMAT="== $1: %0R s, with %0U s of processor time and %0S s in the system"
  time "${@:2}"
)

# beside COMMAND...: starts it at a low priority. `gather` prints its output and returns its status.
beside() {
  beside_log=$(mktemp)
  # In a process group of its own, so that all of it can be ended with this script.
  set -m
  {
    renice -n 10 -p "$BASHPID" >/dev/null 2>&1 || true
    "$@"
  } </dev/null >"$beside_log" 2>&1 &
  beside_job=$!
  set +m
  trap 'kill -- "-$beside_job" 2>/dev/null; rm -f "$beside_log"' EXIT
}

gather() {
  local status=0
  wait "$beside_job" || status=$?
  trap - EXIT
  cat "$beside_log"
  rm "$beside_log"
  return "$status"
}
