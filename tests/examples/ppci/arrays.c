int a[6][6], b[6][6], c[6][6];
void multiply(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
void sort(int *v, int n) {
  for (int i = 1; i < n; i++) {
    int key = v[i], j = i - 1;
    while (j >= 0 && v[j] > key) { v[j + 1] = v[j]; j--; }
    v[j + 1] = key;
  }
}
int main() {
  int t[12];
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++) { a[i][j] = i - j * 3; b[i][j] = i * j % 5; }
  multiply(6);
  for (int i = 0; i < 12; i++) t[i] = c[i / 2][i % 6];
  sort(t, 12);
  for (int *p = t + 11; p != t; p--) put(*p);
  return t[0];
}
