/* The same product, but it clears each element first. */
#define N 512

double a[N][N], b[N][N], c[N][N];

void product(void) {
  for (long i = 0; i < N; i++)
    for (long j = 0; j < N; j++) {
      c[i][j] = 0;
      for (long k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}
