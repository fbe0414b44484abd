struct point { int x; char tag; double weight; };
struct point points[8];
int calls;
int square(int x) { calls++; return x * x; }
int negate(int x) { return -x; }
int total(int (*f)(int), int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += f(points[i].x) + points[i].tag;
  return sum;
}
void bump(int *p) { *p += 2; }
int main() {
  double mean = 0.0;
  int escaped = 1;
  for (int i = 0; i < 8; i++) {
    struct point *p = &points[i];
    p->x = i - 3; p->tag = i * 40; p->weight = i * 0.25;
    bump(&escaped);
  }
  for (int i = 0; i < 8; i++) if (points[i].weight > 0.5) mean += points[i].weight / 4.0;
  put(total(square, 8)); put(total(negate, 5)); put(calls); put(escaped);
  return (int)(mean * 16.0);
}
