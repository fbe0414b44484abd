/* A matrix product, written as in a textbook. */
#include <stdio.h>

#ifndef N
#define N 512
#endif

double a[N][N], b[N][N], c[N][N];

void product(void) {
  for (long i = 0; i < N; i++)
    for (long j = 0; j < N; j++)
      for (long k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  for (long i = 0; i < N; i++)
    for (long j = 0; j < N; j++) {
      a[i][j] = (i + 2 * j) % 7;
      b[i][j] = (3 * i + j) % 5;
    }
  product();
  double checksum = 0;
  for (long i = 0; i < N; i++)
    for (long j = 0; j < N; j++)
      checksum += c[i][j] * (i + 2 * j);
  printf("%.0f\n", checksum);
  return 0;
}
