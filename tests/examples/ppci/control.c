int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int previous(int n) {
  int last = -1;
  for (int i = 0; i < n; i += 3) { put(i); last = i; }
  return last;
}
int choose(int n, int mode) {
  int sum = 0, seen;
  for (int i = 0; i < n; i++) {
    int local;
    if (mode > 2) local = i * mode; else local = i - mode;
    switch (i & 3) { case 0: sum += local; break; case 1: break; case 2: sum ^= 5; default: sum--; }
    seen = local;
    if (sum > 90) goto done;
  }
  if (n > 0) put(seen);
done:
  return sum;
}
int main() {
  put(gcd(1071, 462)); put(fibonacci(7)); put(previous(20));
  put(choose(12, 1)); put(choose(30, 4)); put(choose(0, 0));
  return 0;
}
