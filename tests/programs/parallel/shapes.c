// Unusual loops. Functions that start with k_ can run in parallel, and those with s_ must not.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { N = 50 };
static long a[4 * N], b[4 * N], grid[N][N];
static _Thread_local long own[N];

long k_counter_used_afterward(int from, int to) {
  int i;
  for (i = from; i < to; i += 3) a[i] = i;
  return i;
}
long k_last_value_of_rotated(int n) {
  long last;
  int i = 0;
  do a[i] = last = b[i] * 7; while (++i < n);
  return last;
}
long k_downward(int n) {
  for (int i = n - 1; i >= 0; i--) a[i] += b[n - i];
  return 0;
}
long k_pointers(long *to, const long *from, int n) {
  const long *end = from + n;
  for (int i = 0; i < n; i++) *to++ = *from++ + 1;
  return end - from;
}
long k_second_counter_wraps(int n, unsigned char step) {
  unsigned char small = 200;
  for (int i = 0; i < n; i++, small += step) a[i] = small;
  return small;
}
long k_two_exits(int n, int m) {
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    if (i >= m) return i;
    b[i] = 2;
  }
  return -1;
}
long k_near_the_top(unsigned long from, unsigned long to) {
  for (unsigned long i = from; i < to; i++) a[(long)(i - from)] = i % 1000;
  return 0;
}
long k_branches(int n) {
  for (int i = 0; i < n; i++) {
    switch (b[i] & 3) {
    case 0: continue;
    case 1: case 2: a[i] = 100 / (b[i] & 3);
    }
    a[i]++;
  }
  return 0;
}
long k_rows_copied(int n) {
  for (int i = 0; i < n; i++) memcpy(grid[i], b + i, sizeof grid[i]);
  return 0;
}
long k_inner_only(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < N; j++) grid[i][j] += grid[i - 1][j];
  return 0;
}
long k_offset_by_outer_counter(long *to, long *from, int n) {
  for (int round = 0; round < 4; round++)
    for (int i = 0; i < n; i++) to[round * 8 + i] += from[i];
  return 0;
}
long k_rows_that_may_run_over(long *flat, int rows, int columns, unsigned short stride) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) flat[i * stride + j] = flat[i * stride + j] * 3 + i;
  return 0;
}
__attribute__((const, noinline)) static long squares(long x) {
  long table[N];
  for (int i = 0; i < N; i++) table[i] = i * x;
  return table[x % N];
}
long k_calls_a_function_with_a_loop(int n) {
  for (int i = 0; i < n; i++) a[i] = squares(i);
  return 0;
}
long scratch(int n) {
  for (int i = 0; i < n; i++) {
    long row[N];
    for (int j = 0; j < n; j++) row[j] = b[j] * i;
    for (int j = 0; j < n; j++) grid[i][j] = row[n - 1 - j];
  }
  return 0;
}

long s_recurrence(int n) {
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
  return 0;
}
long s_float_sum(int n) {
  float sum = 1e8f;
  for (int i = 0; i < n; i++) a[i] = 0, sum += b[i];
  return sum;
}
long s_search(int n) {
  for (int i = 0; i < n && b[i] != 5; i++) a[i] = 0;
  return 0;
}
long s_scatter(int n) {
  for (int i = 0; i < n; i++) a[b[i]] = i;
  return 0;
}
long s_asks_for_its_thread(int n) {
  for (int i = 0; i < n; i++) a[i] = (long)pthread_self();
  for (int i = n - 1; i > 0; i--) a[i] -= a[i - 1];
  return a[0] = 0;
}
long s_thread_local(int n) {
  for (int i = 0; i < n; i++) own[i] = i;
  return own[n / 2];
}
long s_scratch_outlives_the_iteration(int n) {
  long pair[2] = {0, 0};
  for (int i = 0; i < n; i++) a[i] = pair[~i & 1], pair[i & 1] = i;
  return 0;
}

static void report(long result) {
  unsigned long hash = 0;
  for (int i = 0; i < 4 * N; i++) hash = (hash * 31 + a[i]) * 31 + b[i];
  for (int i = 0; i < N * N; i++) hash = hash * 31 + grid[i / N][i % N];
  printf("%ld %lx\n", result, hash);
  for (int i = 0; i < 4 * N; i++) b[i] = (hash = hash * 5 + 1) % 23, a[i] = hash % 7;
}

int main(void) {
  static const int counts[] = {0, 1, 2, 3, 7, N};
  for (int each = 0; each < 6; each++) {
    int n = counts[each];
    report(k_counter_used_afterward(2, n));
    report(k_last_value_of_rotated(n));
    report(k_downward(n));
    for (int shift = -1; shift < 2; shift++) report(k_pointers(a + 1 + n + shift, a + 1, n));
    report(k_pointers(a + 1, a, n));
    report(k_second_counter_wraps(n, 77));
    report(k_two_exits(n, 3));
    report(k_near_the_top(-1ul - n, -1ul));
    report(k_branches(n));
    report(k_rows_copied(n));
    report(k_inner_only(n));
    report(k_offset_by_outer_counter(a, a + 16 + n, n));
    for (int stride = 0; stride < 5; stride++) report(k_rows_that_may_run_over(grid[9], n, 3, stride));
    report(k_calls_a_function_with_a_loop(n));
    report(scratch(n));
    report(s_recurrence(n));
    report(s_float_sum(n));
    report(s_search(n));
    report(s_scatter(n));
    report(s_asks_for_its_thread(n));
    report(s_thread_local(n));
    report(s_scratch_outlives_the_iteration(n));
  }
  return 0;
}
