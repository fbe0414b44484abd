void scale(int *a, int n, int negate) {
  for (int i = 0; i < n; i++)
    a[i] = negate ? -a[i] : 3 * a[i];
}

int sum(const int *a) {
  int total = 0;
  for (int i = 0; i < 4; i++)
    total += a[i];
  return total;
}
