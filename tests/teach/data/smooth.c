void smooth(int n, int m, int flag, int *restrict a, const int *restrict b) {
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < m; i++) {
      for (int k = 0; k < 3; k++)
        if (flag) a[i] += b[i + k] * n; else a[i] -= b[k];
    }
    for (int j = 0; j < m; j++)
      a[j] = a[j] / (n + 1);
  }
}
