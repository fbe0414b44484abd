// A binary heap that takes its order as a pointer to a function.
#include <stdio.h>

typedef int (*Order)(int, int);
typedef struct { int items[4096], size; Order precedes; } Heap;

static int is_less(int a, int b) { return a < b; }
static int parent(int i) { return (i - 1) / 2; }
static void swap(int *a, int *b) { int old = *a; *a = *b; *b = old; }

static void push(Heap *heap, int item) {
  int i = heap->size++;
  heap->items[i] = item;
  for (; i > 0 && heap->precedes(heap->items[i], heap->items[parent(i)]); i = parent(i))
    swap(&heap->items[i], &heap->items[parent(i)]);
}

static int pop(Heap *heap) {
  int top = heap->items[0];
  heap->items[0] = heap->items[--heap->size];
  for (int i = 0, child; (child = 2 * i + 1) < heap->size; i = child) {
    if (child + 1 < heap->size && heap->precedes(heap->items[child + 1], heap->items[child])) child++;
    if (!heap->precedes(heap->items[child], heap->items[i])) break;
    swap(&heap->items[i], &heap->items[child]);
  }
  return top;
}

static unsigned fold(const int *items, int n, unsigned (*join)(unsigned, int)) {
  unsigned result = 0;
  for (int i = 0; i < n; i++) result = join(result, items[i]);
  return result;
}

static unsigned mix(unsigned sum, int item) { return sum * 33 + item; }

int main(void) {
  static Heap heap = {.precedes = is_less};
  static int sorted[4000];
  for (int i = 0; i < 4000; i++) push(&heap, i * 7919 % 10007);
  for (int i = 0; i < 4000; i++) sorted[i] = pop(&heap);
  printf("%u\n", fold(sorted, 4000, mix));
}
