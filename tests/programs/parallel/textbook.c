// Dense kernels on array parameters. Each function whose name starts with k_ can run in parallel.
#include <stdio.h>
#include <stdlib.h>

enum { N = 40 };

void k_fixed_product(double c[N][N], double a[N][N], double b[N][N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      c[i][j] = 0;
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
void k_variable_product(int n, int m, double c[n][m], double a[n][m], double b[m][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j];
}
void k_flat_product(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
void k_unsigned_product(size_t n, double *c, const double *a, const double *b) {
  for (size_t i = 0; i < n; i++)
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
void k_restrict_product(long n, double *restrict c, double *restrict a, double *restrict b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
void k_gemm(int ni, int nj, int nk, double beta, double c[N][N], double a[N][N], double b[N][N]) {
  int i, j, k;
  for (i = 0; i < ni; i++) {
    for (j = 0; j < nj; j++) c[i][j] *= beta;
    for (k = 0; k < nk; k++)
      for (j = 0; j < nj; j++) c[i][j] += 1.5 * a[i][k] * b[k][j];
  }
}
void k_syrk(int n, int m, double c[N][N], double a[N][N]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++) c[i][j] += a[i][k] * a[j][k];
}
void k_jacobi(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = b[i][j];
  }
}
void k_flat_stencil(int h, int w, double *out, const double *in) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] = in[(y - 1) * w + x] + in[(y + 1) * w + x] - in[y * w + x - 1];
}
void k_heat(int n, double a[10][10][10], double b[10][10][10]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++) b[i][j][k] = a[i + 1][j][k] - a[i][j - 1][k] + a[i][j][k + 1];
}
void k_line_stencil(int n, double out[], const double in[]) {
  for (int i = 1; i < n - 1; i++) out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}
void k_matrix_vector(int n, int m, double y[n], double a[n][m], double x[m]) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < m; j++) y[i] += a[i][j] * x[j];
  }
}
void k_transposed_vector(int n, double *y, double *a, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += a[j * n + i] * x[j];
}
void k_transpose(int n, int m, double out[m][n], double in[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[j][i] = in[i][j];
}

static double memory[3 * N * N];

static void report(void) {
  unsigned long hash = 0;
  for (size_t i = 0; i < sizeof memory; i++) hash = hash * 31 + ((unsigned char *)memory)[i];
  printf("%lx\n", hash);
  for (int i = 0; i < 3 * N * N; i++) memory[i] = (hash = hash * 5 + 1) % 13 / 512.0;
}

static void run_all(int n, void *c, void *a, void *b) {
  k_fixed_product(c, a, b), report();
  k_variable_product(n, N - 3, c, a, b), report();
  k_flat_product(n, c, a, b), report();
  k_unsigned_product(n, c, a, b), report();
  k_gemm(n, n - 1, N, 0.5, c, a, b), report();
  k_syrk(n, N - 1, c, a), report();
  k_jacobi(2, n, c, a), report();
  k_flat_stencil(n, N, c, a), report();
  k_heat(n / 4, c, a), report();
  k_line_stencil(n * n, c, a), report();
  k_matrix_vector(n, N, c, a, b), report();
  k_transposed_vector(n, c, a, b), report();
  k_transpose(n, N - 1, c, a), report();
}

int main(void) {
  double *c = memory, *a = c + N * N, *b = a + N * N;
  report();
  k_restrict_product(N, c, a, b), report();
  run_all(N, c, a, b);
  run_all(1, c, a, b);
  run_all(N - 3, c, c, b);
  run_all(N - 3, c + N + 1, c, c + 2);
  return 0;
}
