// A hash table with open addressing that grows, behind a handful of helpers.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { unsigned key, count; } Entry;
typedef struct { Entry *entries; size_t capacity, size; } Table;

static size_t hash(unsigned key) { return (key * 2654435761u) >> 7; }
static bool is_free(const Entry *entry) { return entry->count == 0; }

static Entry *find(const Table *table, unsigned key) {
  size_t at = hash(key) & (table->capacity - 1);
  while (!is_free(&table->entries[at]) && table->entries[at].key != key)
    at = (at + 1) & (table->capacity - 1);
  return &table->entries[at];
}

static Table with_capacity(size_t capacity) {
  return (Table){calloc(capacity, sizeof(Entry)), capacity, 0};
}

static void grow(Table *table) {
  Table larger = with_capacity(table->capacity * 2);
  for (size_t i = 0; i < table->capacity; i++)
    if (!is_free(&table->entries[i])) *find(&larger, table->entries[i].key) = table->entries[i];
  larger.size = table->size;
  free(table->entries);
  *table = larger;
}

static void count(Table *table, unsigned key) {
  if (table->size * 2 >= table->capacity) grow(table);
  Entry *entry = find(table, key);
  if (is_free(entry)) entry->key = key, table->size++;
  entry->count++;
}

int main(void) {
  Table table = with_capacity(8);
  unsigned state = 1, total = 0;
  for (int i = 0; i < 50000; i++) count(&table, (state = state * 1103515245 + 12345) >> 19);
  for (unsigned key = 0; key < 8192; key++) total = total * 3 + find(&table, key)->count;
  printf("%zu %u\n", table.size, total);
  free(table.entries);
}
