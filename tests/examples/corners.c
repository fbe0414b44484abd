// Loops at the edges of what the example passes may do: empty, wrapping, wide and overflowing.
#include <limits.h>
#include <stdio.h>

int cells[300], scale = 3;

static unsigned checksum(void) {
  unsigned hash = 0;
  for (int i = 0; i < 300; i++) hash = hash * 31 + cells[i];
  return hash;
}

unsigned split_signed(int from, int to, int middle) {
  unsigned hash = 1;
  int i;
  for (i = from; i < to; i++) hash = i < middle ? hash * 3 + i : hash * 5 - i;
  return hash + i;
}

unsigned split_downward(long from, long to, long middle) {
  unsigned hash = 1, previous = 2;
  for (long i = from; i > to; i -= 3) {
    unsigned next = previous;
    if (i <= middle) next += hash * 7;
    previous = hash, hash = next;
  }
  return hash ^ previous * 2;
}

unsigned split_unsigned(unsigned from, unsigned to, unsigned middle) {
  unsigned hash = 1;
  for (unsigned i = from; i != to; i++) hash = i < middle ? hash * 3 : hash + i;
  return hash;
}

unsigned split_in_nest(int n) {
  unsigned hash = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) hash = j > i ? hash * 3 : hash + j;
  return hash;
}

void fill_wrapping(unsigned char from, unsigned char to) {
  int k = 0;
  for (unsigned char i = from; i != to; i++) cells[k++] = i;
}

long sum_wide(__int128 from, __int128 to) {
  long sum = 0;
  for (__int128 i = from; i < to; i++) sum += (int)i;
  return sum;
}

int sum_that_overflows_backward(const int *terms, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += terms[i];
  return sum;
}

void shift(int n) {
  for (int i = 0; i < n; i++) cells[i + 1] = cells[i] + i;
}

int last_square(int n) {
  int square = -1;
  for (int i = 0; i < n; i++) square = i * i;
  return square;
}

unsigned rescale(int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++) {
    hash = hash * 3 + scale;
    if (i % 16 == 0)
      for (int j = 0; j < 2; j++)
        if (hash % 4 == j) scale += i + 1;
  }
  return hash;
}

__attribute__((const)) int triangle(int n) { return sum_wide(0, n); }

int main(void) {
  static const int edges[] = {-9, -1, 0, 1, 2, 7, 8, 20};
  static const int terms[] = {INT_MIN, INT_MAX, INT_MAX};
  for (int a = 0; a < 8; a++)
    for (int b = 0; b < 8; b++) {
      int from = edges[a], to = edges[b];
      for (int c = 0; c < 10; c++) {
        int middle = c < 8 ? edges[c] : c == 8 ? INT_MIN : INT_MAX;
        long far = c < 8 ? middle : c == 8 ? LONG_MIN : LONG_MAX;
        printf("%u %u ", split_signed(from, to, middle), split_downward(from, to, far));
        if (from <= to) printf("%u ", split_unsigned(from, to, middle));
      }
      fill_wrapping(from, to);
      shift(to);
      printf("%u %ld %d ", checksum(), sum_wide(from, to), last_square(to));
      printf("%u %u %d\n", rescale(to * 5), split_in_nest(to), triangle(to));
    }
  printf("%d\n", sum_that_overflows_backward(terms, 3));
}
