// A stand-in for libomp that gives each iteration a team of its own, and runs the last one first.
// On real threads a missed dependence shows only by luck; here it shows every time.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct ident { int numbers[4]; const char *source; };

static long done, remaining, forks;
static int is_inside;

void __kmpc_fork_teams(struct ident *ident, int count, void (*body)(int *, int *, void *), ...) {
  va_list arguments;
  va_start(arguments, body);
  void *data = count ? va_arg(arguments, void *) : NULL;
  va_end(arguments);
  if (is_inside) abort();
  if (getenv("SHOW_FORKS")) puts(ident->source);
  int thread = 0;
  is_inside = 1, done = 0, forks++;
  do body(&thread, &thread, data); while (remaining > 0);
  is_inside = 0;
}

void __kmpc_for_static_init_8(void *ident, int thread, int schedule, int *is_last, long *lower,
                              long *upper, long *stride, long step, long chunk) {
  *upper -= done++;
  remaining = *upper - *lower;
  if (remaining < 0) abort();
  *lower = *upper;
}

long fork_count(void) { return forks; }

// These deny being in a region, so that only the pass itself keeps regions apart.
int __kmpc_in_parallel(void *ident) { return 0; }
int omp_get_level(void) { return 0; }
int omp_get_thread_limit(void) { return 2; }

int __kmpc_global_thread_num(void *ident) { return 0; }
void __kmpc_push_num_teams_51(void *ident, int thread, int lower, int upper, int limit) {}
void __kmpc_for_static_fini(void *ident, int thread) {}
